package snapjudge;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import snapjudge.Compilation.Built;
import snapjudge.Compilation.Source;

/**
 * Compiles a program by itself, checks its classes, and then compiles each set of JUnit tests against it. None of
 * the program's code runs here. src/runner/harness/junit.rs writes the plan, and takes the results out of the
 * folder before any test runs.
 */
final class Build {
    /** The judge takes this status for the program's fault, and any other failure for its own. */
    static final int REFUSED = 3;
    private static final int MOST_ERRORS = 20;

    private final Path programFolder;
    private final Path buildFolder;
    private final List<String> studentsFiles;
    private final List<Source> program = new ArrayList<>();
    private final List<File> libraries = new ArrayList<>();
    private final List<File> frameworks = new ArrayList<>();
    private final List<String> allowed;
    private final boolean isTheSolution;
    private final List<List<Source>> testSets = new ArrayList<>();
    private final List<String> resources;
    private final boolean testsHaveDataFiles;

    private Build(Path folder) throws IOException {
        programFolder = folder;
        buildFolder = folder.resolve(".build");
        List<?> plan = Json.read(Files.readString(buildFolder.resolve("plan.json")));
        Compilation.openFiles(Json.strings(plan.get(4)));
        studentsFiles = Json.strings(plan.get(0));
        program.addAll(Compilation.read(folder, studentsFiles));
        program.addAll(Compilation.read(folder, Json.strings(plan.get(1))));
        Json.strings(plan.get(2)).forEach(path -> libraries.add(folder.resolve(path).toFile()));
        Json.strings(plan.get(3)).forEach(path -> frameworks.add(folder.resolve(path).toFile()));
        allowed = Json.strings(plan.get(5));
        isTheSolution = plan.get(6).equals("solution");
        for (Object set : (List<?>) plan.get(7)) {
            testSets.add(Compilation.read(buildFolder.resolve("tests"), Json.strings(set)));
        }
        resources = Json.strings(plan.get(8));
        testsHaveDataFiles = plan.get(9).equals("data");
    }

    public static void main(String[] arguments) throws IOException {
        Runtime.getRuntime().halt(run(Paths.get(".")));
    }

    /** Builds the program in a folder, prints any errors, and gives the exit status. */
    static int run(Path folder) throws IOException {
        List<?> errors = new Build(folder).build();
        errors.stream().limit(MOST_ERRORS).forEach(System.err::println);
        return errors.isEmpty() ? 0 : REFUSED;
    }

    /** Gives the reasons for refusing the program, if there are any. */
    private List<?> build() throws IOException {
        Compilation own = new Compilation(withGuardedEquals(), libraries);
        if (!own.run()) {
            // The messages must quote the student's own lines.
            Compilation plain = new Compilation(program, libraries);
            return plain.run() ? own.errors() : plain.errors();
        }
        StringBuilder tests = new StringBuilder();
        testSets.forEach(set -> set.forEach(source -> tests.append(source.text)));
        try (ClassCheck check = new ClassCheck(own.classes, new HashSet<>(allowed), testsHaveDataFiles, frameworks)) {
            for (Built built : own.classes.values()) {
                if (studentsFiles.contains(built.source.path)) {
                    check.check(built, tests.toString());
                }
            }
            own.writeClasses(programFolder);
            for (int place = 0; place < testSets.size() && (isTheSolution || check.messages.isEmpty()); place++) {
                List<?> errors = buildTests(place, own, check);
                if (!errors.isEmpty()) {
                    return errors;
                }
            }
            Files.write(buildFolder.resolve("allowed"), check.findings);
            return isTheSolution ? List.of() : check.messages;
        }
    }

    /** Each `equals` method asks Equality first. Every line keeps its number. */
    private List<Source> withGuardedEquals() throws IOException {
        if (program.stream().noneMatch(source -> source.text.contains("Object") || source.text.contains("\\u"))) {
            return program;
        }
        Compilation parsing = new Compilation(program, libraries);
        SourcePositions positions = Trees.instance(parsing.task).getSourcePositions();
        List<Source> guarded = new ArrayList<>();
        for (CompilationUnitTree unit : parsing.task.parse()) {
            Source source = program.get(guarded.size());
            Map<Integer, String> guards = new TreeMap<>(Collections.reverseOrder());
            new TreeScanner<Void, Void>() {
                @Override
                public Void visitMethod(MethodTree method, Void nothing) {
                    if (overridesEquals(method) && !method.getBody().getStatements().isEmpty()) {
                        String decision = "snapjudge.Equality.decide(this, " + method.getParameters().get(0).getName() + ")";
                        int start = (int) positions.getStartPosition(unit, method.getBody().getStatements().get(0));
                        guards.put(start, "{ var $d = " + decision + "; if ($d != null) return $d; } ");
                    }
                    return super.visitMethod(method, nothing);
                }
            }.scan(unit, null);
            StringBuilder text = new StringBuilder(source.text);
            guards.forEach(text::insert);
            guarded.add(studentsFiles.contains(source.path) ? new Source(source.path, text.toString()) : source);
        }
        return guarded;
    }

    private static boolean overridesEquals(MethodTree method) {
        return method.getName().contentEquals("equals")
                && method.getBody() != null
                && method.getParameters().size() == 1
                && method.getParameters().get(0).getType().toString().matches("(.*\\W)?Object");
    }

    /** Gives the errors if the tests do not compile with the solution. */
    private List<?> buildTests(int place, Compilation own, ClassCheck check) throws IOException {
        List<File> classPath = new ArrayList<>(frameworks);
        classPath.add(programFolder.toFile());
        TestRepair repair = new TestRepair();
        Compilation tests;
        if (isTheSolution) {
            tests = new Compilation(testSets.get(place), classPath);
            if (!tests.run()) {
                return tests.errors();
            }
        } else {
            tests = repair.compile(testSets.get(place), classPath);
        }
        Map<String, byte[]> bundle = new LinkedHashMap<>();
        own.classes.forEach((name, built) -> bundle.put("own " + name, built.bytes.toByteArray()));
        for (Built built : tests == null ? List.<Built>of() : tests.classes.values()) {
            Built namesake = own.classes.get(built.name);
            if (namesake != null) {
                // Code that was compiled against a namesake could read the real test's fields.
                String why = "may not have a class named " + built.name + ", because the tests have one; rename it";
                check.refuse("test " + built.name, namesake.source, built.name.replaceAll(".*[.$]", ""), why);
            }
            bundle.put("test " + built.name, built.bytes.toByteArray());
            bundle.put("source " + built.name, built.source.path.getBytes(StandardCharsets.UTF_8));
        }
        for (String path : resources) {
            bundle.put("resource " + path, Files.readAllBytes(buildFolder.resolve("tests").resolve(path)));
        }
        if (repair.firstError != null) {
            bundle.put("error", (TestRepair.PREFIX + repair.firstError).getBytes(StandardCharsets.UTF_8));
        }
        Path file = buildFolder.resolve(place + ".bundle");
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            out.writeInt(bundle.size());
            for (Map.Entry<String, byte[]> entry : bundle.entrySet()) {
                out.writeUTF(entry.getKey());
                out.writeInt(entry.getValue().length);
                out.write(entry.getValue());
            }
        }
        return List.of();
    }
}
