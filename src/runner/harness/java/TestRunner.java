package snapjudge;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit tests one at a time, or lists them, and prints a line of JSON for each. Standard input is a pipe with
 * the bundle and the request, and is read to its end before any of the student's code is loaded. A test that passes
 * is reported with the random token that the request has for it. src/grader/case/junit_test.rs is at the other end.
 */
final class TestRunner implements TestExecutionListener {
    private static final int KEPT_BYTES = 8192;
    /** The first test in a JVM also loads the assertion library. */
    private static final long FIRST_TEST_MS = 500;
    /** Once its tests have taken this long, the JVM ends, so that other students' work gets a turn. */
    private static final long TURN_MS = 5000;

    private final PrintStream reports = System.out;
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestExecutionListenerAutoRegistration(false)
            .build());
    private final Watchdog watchdog = new Watchdog(how -> {
        report(Map.of("overrun", how));
        Runtime.getRuntime().halt(0);
    });
    private final Bundle bundle;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            super.write(bytes, offset, Math.min(length, Math.max(0, KEPT_BYTES - size())));
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }
    };

    private long limitMs;
    private long usedMs;
    private boolean isListing;
    private TestPlan plan;
    private String wanted;
    private boolean hasPassed;
    private Throwable failure;

    private TestRunner(Bundle bundle) {
        this.bundle = bundle;
    }

    public static void main(String[] arguments) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(System.in.readAllBytes()));
        TestRunner runner = new TestRunner(new Bundle(in));
        List<?> request = Json.read(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        Equality.ownClasses = runner.bundle.names("own");
        runner.watchdog.start();
        runner.limitMs = Long.parseLong((String) request.get(0)) + FIRST_TEST_MS;
        runner.isListing = request.size() == 1;
        if (runner.isListing) {
            runner.list();
        }
        for (Object test : request.subList(1, request.size())) {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            runner.test((String) ((List<?>) test).get(0), (String) ((List<?>) test).get(1));
            runner.limitMs = Long.parseLong((String) request.get(0));
            Set<Thread> leftRunning = new HashSet<>(Thread.getAllStackTraces().keySet());
            leftRunning.removeIf(thread -> before.contains(thread) || thread.getState() != Thread.State.RUNNABLE);
            if (!leftRunning.isEmpty() || runner.usedMs > TURN_MS) {
                // The judge starts another JVM for the rest.
                break;
            }
        }
        Runtime.getRuntime().halt(0);
    }

    private void report(Map<String, Object> members) {
        byte[] line = ("\n" + Json.write(members) + "\n").getBytes(StandardCharsets.UTF_8);
        reports.write(line, 0, line.length);
        reports.flush();
    }

    /** Gives the CPU time that it took. */
    private long execute(ClassLoader loader, DiscoverySelector selector) {
        Thread.interrupted();
        Thread.currentThread().setContextClassLoader(loader);
        printed.reset();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        System.setErr(System.out);
        Verdicts.fault = null;
        hasPassed = false;
        failure = null;
        launcher.execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(selector)
                .enableImplicitConfigurationParameters(false)
                .build(), this);
        long ms = watchdog.end();
        usedMs += ms;
        return ms;
    }

    private void list() {
        for (String name : bundle.names("test")) {
            ClassLoader loader = bundle.newLoader();
            try {
                Class<?> tests = loader.loadClass(name);
                // JUnit finds a @Nested class through the class around it.
                if (tests.getEnclosingClass() == null || java.lang.reflect.Modifier.isStatic(tests.getModifiers())) {
                    execute(loader, selectClass(tests));
                }
            } catch (ClassNotFoundException impossible) {
                throw new IllegalStateException(impossible);
            }
        }
        report(Map.of("done", true));
    }

    private void test(String id, String token) {
        wanted = id;
        report(Map.of("started", id));
        Map<String, Object> result = new HashMap<>();
        try {
            result.put("ms", execute(bundle.newLoader(), selectUniqueId(id)));
            // A test's own timeout goes by the clock, so a busy machine may be to blame.
            if (failure != null && failure.toString().matches("(?is).*(timed out|exceeded timeout).*")) {
                result.put("ms", execute(bundle.newLoader(), selectUniqueId(id)));
            }
        } catch (RuntimeException | LinkageError notFound) {
            watchdog.end();
            failure = bundle.text("error") == null ? notFound : null;
        }
        result.put("ended", id);
        result.put("printed", printed.toString(StandardCharsets.UTF_8));
        if (hasPassed && failure == null && Verdicts.fault == null) {
            result.put("token", token);
        } else {
            describeFailure(result, token);
        }
        report(result);
    }

    private void describeFailure(Map<String, Object> result, String token) {
        String message = Verdicts.fault == null && failure == null ? bundle.text("error") : Verdicts.fault;
        // Any other message may be one that the student's code has made up.
        result.put("seal", message == null ? null : token.substring(0, token.length() / 2));
        if (message == null && failure != null) {
            Throwable error = failure instanceof ExceptionInInitializerError && failure.getCause() != null ? failure.getCause() : failure;
            boolean isAnAssertion = error instanceof AssertionError && error.getMessage() != null;
            message = isAnAssertion ? error.getMessage() : error.toString();
            result.put("crashed", !(error instanceof AssertionError));
            result.put("asked", Traces.askedForInput(error));
            result.put("traceback", error instanceof AssertionError ? "" : ownTrace(error));
            result.put("place", placeInTests(error));
        }
        message = message == null ? "the test did not run" : message.strip();
        result.put("message", message.substring(0, Math.min(message.length(), KEPT_BYTES)));
    }

    private String ownTrace(Throwable error) {
        Set<String> tests = bundle.names("test");
        StringBuilder trace = new StringBuilder();
        for (String line : Traces.ownPart(error).split("\n")) {
            if (tests.stream().anyMatch(test -> line.startsWith("\tat " + test + "."))) {
                break;
            }
            trace.append(line).append('\n');
        }
        return trace.substring(0, Math.min(trace.length(), KEPT_BYTES));
    }

    private String placeInTests(Throwable error) {
        for (StackTraceElement call : error.getStackTrace()) {
            String source = bundle.text("source " + call.getClassName());
            if (source != null) {
                return source + ":" + call.getLineNumber();
            }
        }
        return null;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.getParentId().isPresent()) {
            watchdog.begin(limitMs);
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (isListing) {
            report(Map.of("skipped", test.getLegacyReportingName().replace("()", "")));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable error = result.getThrowable().orElse(null);
        if (isListing) {
            listed(test, result.getStatus(), error);
        } else {
            hasPassed |= test.getUniqueId().equals(wanted) && error == null;
            failure = failure == null ? error : failure;
        }
    }

    private void listed(TestIdentifier test, TestExecutionResult.Status status, Throwable error) {
        if (status == TestExecutionResult.Status.ABORTED) {
            executionSkipped(test, "");
        } else if (test.isTest()) {
            TestIdentifier method = test;
            while (!(method.getSource().orElse(null) instanceof MethodSource) && plan.getParent(method).isPresent()) {
                method = plan.getParent(method).get();
            }
            String owner = method.getSource().map(source -> ((MethodSource) source).getClassName()).orElse("");
            String name = owner.replaceAll(".*\\.", "").replace('$', '.') + "." + test.getLegacyReportingName().replaceAll("\\(.*?\\)", "");
            report(Map.of("found", test.getUniqueId(), "name", name, "file", String.valueOf(bundle.text("source " + owner))));
        } else if (error != null) {
            failure = error;
            Map<String, Object> broken = new HashMap<>(Map.of("broken", test.getDisplayName()));
            describeFailure(broken, "");
            report(broken);
        }
    }
}
