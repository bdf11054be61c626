package snapjudge;

import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** One run of the compiler, from sources in memory to classes in memory. */
final class Compilation {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

    /** These last for one program's compilations, so that its jars are opened once and are not kept for the next. */
    private static StandardJavaFileManager files;
    private static List<String> teachersFlags;

    /** One source file. */
    static final class Source extends SimpleJavaFileObject {
        final String path;
        final String text;

        Source(String path, String text) {
            super(new File(path).toURI(), Kind.SOURCE);
            this.path = path;
            this.text = text;
        }

        @Override
        public String getName() {
            return path;
        }

        @Override
        public CharSequence getCharContent(boolean ignoresEncodingErrors) {
            return text;
        }
    }

    /** One class that was compiled. */
    static final class Built extends SimpleJavaFileObject {
        final String name;
        final Source source;
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Built(String name, Source source) {
            super(URI.create("memory:///class"), Kind.CLASS);
            this.name = name;
            this.source = source;
        }

        @Override
        public OutputStream openOutputStream() {
            return bytes;
        }
    }

    final Map<String, Built> classes = new LinkedHashMap<>();
    final JavacTask task;
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();

    /** Its errors are kept for {@link #errors}. */
    Compilation(List<Source> sources, List<File> classPath) throws IOException {
        this(sources, classPath, null);
    }

    /** Unless `messages` is null, it gets all that javac would print. */
    Compilation(List<Source> sources, List<File> classPath, Writer messages) throws IOException {
        files.setLocation(StandardLocation.CLASS_PATH, classPath);
        JavaFileManager inMemory = new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject source) {
                classes.put(name, new Built(name, (Source) source));
                return classes.get(name);
            }
        };
        List<String> flags = new ArrayList<>(List.of("-proc:none"));
        if (messages == null) {
            flags.addAll(List.of("-nowarn", "-Xmaxerrs", "1000"));
        }
        flags.addAll(teachersFlags);
        Writer output = messages == null ? new StringWriter() : messages;
        task = (JavacTask) COMPILER.getTask(output, inMemory, messages == null ? diagnostics : null, flags, null, sources);
    }

    static void openFiles(List<String> flags) throws IOException {
        teachersFlags = flags;
        files = COMPILER.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        files.setLocation(StandardLocation.SOURCE_PATH, List.of());
        // Without this, javac would look for plug-ins on the class path, and start them.
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, List.of());
    }

    static void closeFiles() throws IOException {
        files.close();
    }

    static List<Source> read(Path folder, List<String> paths) throws IOException {
        List<Source> sources = new ArrayList<>();
        for (String path : paths) {
            sources.add(new Source(path, Files.readString(folder.resolve(path))));
        }
        return sources;
    }

    void writeClasses(Path folder) throws IOException {
        for (Built built : classes.values()) {
            Path file = folder.resolve(built.name.replace('.', '/') + ".class");
            Files.createDirectories(file.getParent());
            Files.write(file, built.bytes.toByteArray());
        }
    }

    /** Compiles, and says whether that worked. */
    boolean run() {
        return task.call();
    }

    List<Diagnostic<? extends JavaFileObject>> errors() {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>(diagnostics.getDiagnostics());
        errors.removeIf(diagnostic -> diagnostic.getKind() != Diagnostic.Kind.ERROR);
        return errors;
    }
}
