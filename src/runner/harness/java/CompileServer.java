package snapjudge;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;

/**
 * A compiler that stays warm. For each task, src/runner/harness/java_compiler.rs moves one program's folder here.
 * None of a program's code runs in this JVM. After any surprise it ends, and the judge starts a plain javac.
 */
final class CompileServer {
    private static final Path FOLDER = Paths.get("job");

    private CompileServer() {}

    public static void main(String[] arguments) throws IOException {
        for (int status = 0; ; ) {
            InputStream request = Resident.nextTask(status);
            List<String> sources = Json.strings(Json.read(new String(request.readAllBytes(), StandardCharsets.UTF_8)));
            try {
                status = sources.isEmpty() ? Build.run(FOLDER) : compile(sources);
            } finally {
                Compilation.closeFiles();
            }
        }
    }

    /** Does what javac would, and also prints whether the program's tests may share a JVM. */
    private static int compile(List<String> sources) throws IOException {
        Compilation.openFiles(List.of());
        PrintWriter messages = new PrintWriter(System.err, false, StandardCharsets.UTF_8);
        Compilation compilation = new Compilation(Compilation.read(FOLDER, sources), List.of(), messages);
        SharingCheck check = new SharingCheck(compilation.task);
        boolean hasWorked = compilation.run();
        messages.flush();
        if (!hasWorked) {
            return Build.REFUSED;
        }
        compilation.writeClasses(FOLDER);
        System.out.print(check.mayShare);
        return 0;
    }
}
