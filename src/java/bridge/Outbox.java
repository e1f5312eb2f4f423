package tertulia;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** What any thread has to tell Tertulia: the records of protocol.rs. They go with the next reply. */
final class Outbox {
    /** Marks a reply, since native code can still write to the same pipe. */
    private static final char MARK = 0x1e;
    private static final OutputStream PIPE = new FileOutputStream(FileDescriptor.out);
    private static final Queue<String> RECORDS = new ConcurrentLinkedQueue<>();
    private static final Queue<Runnable> JOBS = new ConcurrentLinkedQueue<>();
    private static final Semaphore NEWS = new Semaphore(0);

    private Outbox() { }

    static void add(String kind, Object... fields) {
        StringBuilder out = new StringBuilder("{\"").append(kind).append("\":");
        Json.write(fields.length == 1 ? fields[0] : Arrays.asList(fields), out);
        RECORDS.add(out.append('}').toString());
        wake();
    }

    /** Leaves a job for the next update, which does it before the agents perceive. */
    static void later(Runnable job) {
        JOBS.add(job);
        wake();
    }

    static void wake() {
        NEWS.release();
    }

    /** Whether anything has happened since the last update, or happens within the time. */
    static boolean awaitNews(long microseconds) {
        try {
            return NEWS.tryAcquire(microseconds, TimeUnit.MICROSECONDS);
        } catch (InterruptedException e) {
            return true;
        }
    }

    static boolean hasJobs() {
        return !JOBS.isEmpty();
    }

    /** Returns whether there were any. */
    static boolean doJobs() {
        boolean any = hasJobs();
        for (Runnable job = JOBS.poll(); job != null; job = JOBS.poll()) {
            job.run();
        }
        return any;
    }

    static synchronized void reply() {
        Threads.endTurn();
        NEWS.drainPermits();
        StringBuilder out = new StringBuilder().append(MARK).append('[');
        for (String record = RECORDS.poll(); record != null; record = RECORDS.poll()) {
            out.append(out.length() > 2 ? "," : "").append(record);
        }
        if (hasJobs()) {
            wake();
        }
        try {
            PIPE.write(out.append("]\n").toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Makes standard output and the log part of the run's output. */
    static void captureOutput() {
        System.setOut(new PrintStream(new Lines(), false, StandardCharsets.UTF_8));
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(new Log());
    }

    /** Sends a last line that was left without its end. */
    static void endOutput() {
        System.out.close();
    }

    private static final class Lines extends OutputStream {
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        @Override
        public void write(int next) {
            if (next == '\n') {
                add("print", "", line.toString(StandardCharsets.UTF_8));
                line.reset();
            } else if (next != '\r') {
                line.write(next);
            }
        }

        @Override
        public void close() {
            if (line.size() > 0) {
                write('\n');
            }
        }
    }

    private static final class Log extends Handler {
        private final SimpleFormatter formatter = new SimpleFormatter();

        @Override
        public void publish(LogRecord entry) {
            String name = entry.getLoggerName() == null ? "java" : entry.getLoggerName();
            String cause = entry.getThrown() == null ? "" : " " + Faults.describe(entry.getThrown());
            add("print", name.substring(name.lastIndexOf('.') + 1), formatter.formatMessage(entry) + cause);
        }

        @Override
        public void flush() { }

        @Override
        public void close() { }
    }
}
