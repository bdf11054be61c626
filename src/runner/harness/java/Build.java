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
    private static final Path FOLDER = Paths.get(".build");
    private static final int MOST_ERRORS = 20;

    private final List<String> studentsFiles;
    private final List<Source> program = new ArrayList<>();
    private final List<File> libraries = new ArrayList<>();
    private final List<File> frameworks = new ArrayList<>();
    private final List<String> allowed;
    private final boolean isTheSolution;
    private final List<List<Source>> testSets = new ArrayList<>();
    private final List<String> resources;
    private final boolean testsHaveDataFiles;

    private Build(List<?> plan) throws IOException {
        studentsFiles = strings(plan.get(0));
        program.addAll(read(Paths.get("."), studentsFiles));
        program.addAll(read(Paths.get("."), strings(plan.get(1))));
        strings(plan.get(2)).forEach(path -> libraries.add(new File(path)));
        strings(plan.get(3)).forEach(path -> frameworks.add(new File(path)));
        Compilation.FLAGS.addAll(strings(plan.get(4)));
        allowed = strings(plan.get(5));
        isTheSolution = plan.get(6).equals("solution");
        for (Object set : (List<?>) plan.get(7)) {
            testSets.add(read(FOLDER.resolve("tests"), strings(set)));
        }
        resources = strings(plan.get(8));
        testsHaveDataFiles = plan.get(9).equals("data");
    }

    public static void main(String[] arguments) throws IOException {
        new Build(Json.read(Files.readString(FOLDER.resolve("plan.json")))).run();
    }

    private static List<String> strings(Object list) {
        List<String> strings = new ArrayList<>();
        ((List<?>) list).forEach(item -> strings.add((String) item));
        return strings;
    }

    private static List<Source> read(Path folder, List<String> paths) throws IOException {
        List<Source> sources = new ArrayList<>();
        for (String path : paths) {
            sources.add(new Source(path, Files.readString(folder.resolve(path))));
        }
        return sources;
    }

    /** The judge takes this status for the program's fault, and any other for its own. */
    private static void refuse(List<?> messages) {
        messages.stream().limit(MOST_ERRORS).forEach(System.err::println);
        System.exit(3);
    }

    private void run() throws IOException {
        Compilation own = new Compilation(withGuardedEquals(), libraries);
        if (!own.run()) {
            // The messages must quote the student's own lines.
            Compilation plain = new Compilation(program, libraries);
            refuse(plain.run() ? own.errors() : plain.errors());
        }
        ClassCheck check = new ClassCheck(own.classes, new HashSet<>(allowed), testsHaveDataFiles);
        StringBuilder tests = new StringBuilder();
        testSets.forEach(set -> set.forEach(source -> tests.append(source.text)));
        for (Built built : own.classes.values()) {
            if (studentsFiles.contains(built.source.path)) {
                check.check(built, tests.toString());
            }
            Path file = Paths.get(built.name.replace('.', '/') + ".class");
            Files.createDirectories(file.toAbsolutePath().getParent());
            Files.write(file, built.bytes.toByteArray());
        }
        for (int place = 0; place < testSets.size() && (isTheSolution || check.messages.isEmpty()); place++) {
            buildTests(place, own, check);
        }
        if (!isTheSolution && !check.messages.isEmpty()) {
            refuse(check.messages);
        }
        Files.write(FOLDER.resolve("allowed"), check.findings);
        Runtime.getRuntime().halt(0);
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

    private void buildTests(int place, Compilation own, ClassCheck check) throws IOException {
        List<File> classPath = new ArrayList<>(frameworks);
        classPath.add(new File("."));
        TestRepair repair = new TestRepair();
        Compilation tests;
        if (isTheSolution) {
            tests = new Compilation(testSets.get(place), classPath);
            if (!tests.run()) {
                refuse(tests.errors());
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
            bundle.put("resource " + path, Files.readAllBytes(FOLDER.resolve("tests").resolve(path)));
        }
        if (repair.firstError != null) {
            bundle.put("error", (TestRepair.PREFIX + repair.firstError).getBytes(StandardCharsets.UTF_8));
        }
        Path file = FOLDER.resolve(place + ".bundle");
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            out.writeInt(bundle.size());
            for (Map.Entry<String, byte[]> entry : bundle.entrySet()) {
                out.writeUTF(entry.getKey());
                out.writeInt(entry.getValue().length);
                out.write(entry.getValue());
            }
        }
    }
}
