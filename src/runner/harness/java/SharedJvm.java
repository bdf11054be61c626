package snapjudge;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * Runs a program's tests one after another in one JVM, each with new classes and new standard streams. The program
 * has passed SharingCheck, so it can change nothing else. The judge repeats any test that fails here in a new JVM.
 */
public final class SharedJvm implements Runnable {
    private static final int FAILED = 1;
    private static final BlockingQueue<Integer> STATUSES = new ArrayBlockingQueue<>(1);

    private final String mainClass;

    private SharedJvm(String mainClass) {
        this.mainClass = mainClass;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        SharedJvm program = new SharedJvm(arguments[0]);
        for (int status = 0; ; ) {
            status = program.test(Resident.nextTask(status));
        }
    }

    private int test(InputStream input) throws IOException, InterruptedException {
        Output out = new Output(FileDescriptor.out);
        Output err = new Output(FileDescriptor.err);
        System.setIn(new BufferedInputStream(input));
        System.setOut(new PrintStream(out, true, encodingOf("stdout")));
        System.setErr(new PrintStream(err, true, encodingOf("stderr")));
        new Thread(this, "main").start();
        int status = STATUSES.take();
        // The program may have pointed these at files, which can be closed only once nothing refers to them.
        System.setIn(null);
        System.setOut(null);
        // What a new JVM would make of unflushed bytes depends on the size of its buffer.
        return status == 0 && out.isFlushed() ? 0 : FAILED;
    }

    private static String encodingOf(String stream) {
        return System.getProperty(stream.concat(".encoding"), Charset.defaultCharset().name());
    }

    @Override
    public void run() {
        int status = FAILED;
        try {
            Method main = new Loader().loadClass(mainClass).getMethod("main", String[].class);
            if (Modifier.isStatic(main.getModifiers()) && main.getReturnType() == void.class) {
                main.setAccessible(true);
                main.invoke(null, (Object) new String[0]);
                status = 0;
            }
        } catch (ReflectiveOperationException | RuntimeException | Error failure) {
            // A new JVM will give the real stack trace.
        }
        STATUSES.add(status);
    }

    /** Takes the place of System.exit. It never returns, so no `finally` block runs. */
    public static void exit(int status) throws InterruptedException {
        STATUSES.add(status);
        while (true) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    /** A standard stream whose file stays open for the next test. */
    private static final class Output extends BufferedOutputStream {
        Output(FileDescriptor file) {
            super(new FileOutputStream(file), 8192);
        }

        boolean isFlushed() {
            return count == 0;
        }

        @Override
        public void close() throws IOException {
            flush();
        }
    }

    private static final class Loader extends ClassLoader {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream file = new FileInputStream("../program/" + name.replace('.', '/') + ".class")) {
                byte[] bytes = new ClassFile(file.readAllBytes()).redirect("java.lang.System#exit", "snapjudge/SharedJvm");
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException missing) {
                throw new ClassNotFoundException(name, missing);
            }
        }
    }
}
