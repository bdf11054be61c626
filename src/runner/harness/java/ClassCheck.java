package snapjudge;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import snapjudge.Compilation.Built;
import snapjudge.Compilation.Source;

/** Refuses a student's class that could read or change the tests, which will be in the same JVM. */
final class ClassCheck implements Closeable {
    /** The parts of the library that an exercise may use, as patterns for `package.Class#member`. */
    private static final Pattern OPEN = Pattern.compile(String.join("|",
            "\\[.*",
            "java\\.(lang|lang\\.(annotation|ref)|math|text|io|awt\\.geom)\\.[^.]*",
            "java\\.util(\\.(function|stream|regex|random|concurrent(\\.\\w+)?))?\\.[^.]*",
            "java\\.(time|nio)\\..*",
            "java\\.awt\\.(Point|Rectangle|Dimension|Polygon|Color)#.*",
            "java\\.security\\.(SecureRandom|MessageDigest)#.*",
            "javax\\.swing\\.JOptionPane#show.*Dialog",
            "java\\.lang\\.reflect\\.Array#.*",
            // The compiler uses these itself, and they need a `Lookup`, which nothing that is allowed gives.
            "java\\.lang\\.invoke\\.(LambdaMetafactory|StringConcatFactory|ConstantBootstraps)#.*",
            "java\\.lang\\.(runtime\\.\\w+#.*|constant\\.ClassDesc#of)",
            "snapjudge\\.Equality#decide"));

    /** What is taken out of those again. */
    private static final Pattern CLOSED = Pattern.compile(String.join("|",
            "java\\.lang\\.(ClassLoader|Module.*|Process.*|SecurityManager|StackWalker.*|Compiler)#.*",
            "java\\.lang\\.Class#(?!(get(Simple|Type|Canonical)?Name|getComponentType|getEnumConstants|getSuperclass"
                    + "|is[A-Z]\\w+|cast|toString|equals|hashCode|desiredAssertionStatus)$).*",
            "java\\.lang\\.(System|Runtime)#(load.*|exec|setSecurityManager|inheritedChannel)",
            "java\\.util\\.(ServiceLoader|\\w*ResourceBundle).*",
            "java\\.io\\.(ObjectInputStream|ObjectStreamClass|FileDescriptor).*",
            "java\\.nio\\.file\\.(spi\\..*|FileSystems#newFileSystem)"));

    /** What could read or overwrite a file of expected results in the working folder. */
    private static final Pattern OPENS_FILES = Pattern.compile(String.join("|",
            "java\\.io\\.(File(Reader|Writer|InputStream|OutputStream)?|RandomAccessFile)#.*",
            "java\\.nio\\.(file|channels)\\..*",
            "java\\.(io\\.Print(Writer|Stream)|util\\.Formatter)#<init>"));
    private static final Pattern WHOLE_PACKAGE = Pattern.compile("import\\s+([\\w.]+)\\s*\\.\\s*\\*");

    private final Map<String, Built> own;
    private final boolean testsHaveDataFiles;
    /** What the teacher's solution does, in the form that `findings` has. */
    private final Set<String> allowed;
    /** Each thing that would be refused, and is not yet allowed. */
    final List<String> findings = new ArrayList<>();
    final List<String> messages = new ArrayList<>();

    /** Only for looking names up. No class is loaded with it. */
    private final URLClassLoader testsClassPath;

    ClassCheck(Map<String, Built> own, Set<String> allowed, boolean testsHaveDataFiles, List<File> classPath)
            throws IOException {
        URL[] places = new URL[classPath.size()];
        for (int at = 0; at < places.length; at++) {
            places[at] = classPath.get(at).toURI().toURL();
        }
        testsClassPath = new URLClassLoader(places);
        this.testsHaveDataFiles = testsHaveDataFiles;
        this.own = own;
        this.allowed = allowed;
    }

    @Override
    public void close() throws IOException {
        testsClassPath.close();
    }

    /** `tests` is the text of all the teacher's test files. */
    void check(Built built, String tests) throws IOException {
        ClassFile file = new ClassFile(built.bytes.toByteArray());
        String simpleName = built.name.replaceAll(".*[.$]", "");
        for (String use : file.uses) {
            String owner = use.substring(0, use.indexOf('#'));
            boolean isOpen = OPEN.matcher(use).matches() && !CLOSED.matcher(use).matches();
            if (!isOpen && !own.containsKey(owner)) {
                String member = use.substring(owner.length() + 1).replace("<init>", "");
                // A library of the teacher's is allowed as a whole, and the platform a class at a time.
                String unit = owner.matches("(javax?|jdk|sun|com\\.sun)\\..*") ? owner : packageOf(owner);
                String word = member.isEmpty() ? owner.replaceAll(".*[.$]", "") : member;
                String what = member.isEmpty() ? owner : owner + "." + member;
                refuse(OPEN.matcher(use).matches() ? use : unit, built.source, word, "may not use " + what);
            } else if (testsHaveDataFiles && OPENS_FILES.matcher(use).matches()) {
                String why = "may not use " + owner + " in this exercise, which needs no files";
                refuse("files", built.source, owner.replaceAll(".*[.$]", ""), why);
            }
        }
        if (file.hasANativeMethod) {
            refuse("native", built.source, "native", "may not have a native method");
        }
        if (hidesAnotherClass(built.name, tests)) {
            String why = "may not have a class named " + simpleName + ", because the tests use that name; rename it";
            refuse("class " + built.name, built.source, simpleName, why);
        }
        boolean isImportedWhole = Pattern.compile("static[\\w.\\s]*\\b" + Pattern.quote(simpleName) + "\\s*\\.\\s*\\*").matcher(tests).find();
        for (String method : isImportedWhole ? file.staticMethods : List.<String>of()) {
            if (method.startsWith("assert") || method.equals("fail")) {
                refuse("method " + method, built.source, method, "may not have a static method named " + method);
            }
        }
    }

    /** A class of the student's would take the place of one that the tests get through an import with a star. */
    private boolean hidesAnotherClass(String name, String tests) {
        String simpleName = name.substring(name.lastIndexOf('.') + 1);
        if (exists(name)) {
            return true;
        }
        if (name.contains("$") || !Pattern.compile("(?<![\\w.])" + Pattern.quote(simpleName) + "\\b").matcher(tests).find()) {
            return false;
        }
        // The tests' own `java.util.List` or `org.junit.Assert` would start with the student's class.
        boolean hides = exists("java.lang." + simpleName) || List.of("java", "javax", "org").contains(simpleName);
        for (Matcher imported = WHOLE_PACKAGE.matcher(tests); !hides && imported.find(); ) {
            hides = exists(imported.group(1) + "." + simpleName);
        }
        return hides;
    }

    private boolean exists(String name) {
        return testsClassPath.getResource(name.replace('.', '/') + ".class") != null;
    }

    private static String packageOf(String name) {
        return name.substring(0, name.lastIndexOf('.') + 1);
    }

    /** The message points at the first line that has `word`. */
    void refuse(String finding, Source source, String word, String why) {
        if (!allowed.contains(finding) && !findings.contains(finding)) {
            findings.add(finding);
            Matcher found = Pattern.compile("(?m)^(?!\\s*import).*\\b" + Pattern.quote(word) + "\\b").matcher(source.text);
            long line = source.text.substring(0, found.find() ? found.start() : 0).chars().filter(c -> c == '\n').count();
            messages.add(source.path + ":" + (line + 1) + ": error: a program that is tested with JUnit " + why);
        }
    }
}
