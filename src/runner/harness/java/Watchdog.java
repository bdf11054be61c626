package snapjudge;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Times one test after another. It counts the CPU time of Java's threads, so the JIT compiler's is left out. */
final class Watchdog extends Thread {
    private static final long TICK_MS = 10;
    /** A test may sleep or wait for this much longer than its limit. */
    private static final long PATIENCE_MS = 1000;

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Thread tester = Thread.currentThread();
    /** It is told "cpu" or "idle", and ends the process. */
    private final Consumer<String> onOverrun;
    private final Map<Long, Long> seenNs = new HashMap<>();
    private long limitMs = -1;
    private long usedNs;
    private long idleMs;

    Watchdog(Consumer<String> onOverrun) {
        this.onOverrun = onOverrun;
        setDaemon(true);
    }

    /** Does nothing if a test is being timed already. */
    synchronized void begin(long limit) {
        if (limitMs < 0) {
            measure();
            usedNs = 0;
            idleMs = 0;
            limitMs = limit;
        }
    }

    /** Gives the milliseconds of CPU time since `begin`. */
    synchronized long end() {
        long used = limitMs < 0 ? 0 : (usedNs + measure()) / 1_000_000;
        if (limitMs >= 0 && used > limitMs) {
            onOverrun.accept("cpu");
        }
        limitMs = -1;
        return used;
    }

    /** The CPU time since the last look. */
    @SuppressWarnings("deprecation")
    private long measure() {
        long more = 0;
        for (long id : threads.getAllThreadIds()) {
            long now = id == getId() ? -1 : threads.getThreadCpuTime(id);
            if (now >= 0) {
                more += now - seenNs.getOrDefault(id, 0L);
                seenNs.put(id, now);
            }
        }
        return more;
    }

    private synchronized void look() {
        if (limitMs >= 0) {
            long more = measure();
            usedNs += more;
            // A thread that wants a core is not idle, however busy the machine is.
            idleMs += more < 1_000_000 && tester.getState() != State.RUNNABLE ? TICK_MS : 0;
            if (usedNs / 1_000_000 > limitMs || idleMs > limitMs + PATIENCE_MS) {
                onOverrun.accept(idleMs > limitMs ? "idle" : "cpu");
            }
        }
    }

    @Override
    public void run() {
        while (true) {
            try {
                Thread.sleep(TICK_MS);
            } catch (InterruptedException ignored) {
                // A program may interrupt every thread that it can find.
            }
            look();
        }
    }
}
