package snapjudge;

import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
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
    private static final StandardJavaFileManager FILES =
            COMPILER.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);

    /** The teacher's own flags for the compiler. */
    static final List<String> FLAGS = new ArrayList<>();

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

    Compilation(List<Source> sources, List<File> classPath) throws IOException {
        FILES.setLocation(StandardLocation.CLASS_PATH, classPath);
        FILES.setLocation(StandardLocation.SOURCE_PATH, List.of());
        JavaFileManager inMemory = new ForwardingJavaFileManager<JavaFileManager>(FILES) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject source) {
                classes.put(name, new Built(name, (Source) source));
                return classes.get(name);
            }
        };
        List<String> flags = new ArrayList<>(List.of("-proc:none", "-nowarn", "-Xmaxerrs", "1000"));
        flags.addAll(FLAGS);
        task = (JavacTask) COMPILER.getTask(new StringWriter(), inMemory, diagnostics, flags, null, sources);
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
