package tertulia;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Hosts a Jason project's Java for Tertulia. Each request is a line, and gets one reply. */
public final class Bridge {
    private static final int SECONDS_TO_STOP = 5;
    /** Being woken takes longer than quick agents do to ask again. */
    private static final long STAY_AWAKE = Threads.MILLISECOND / 20;
    private static final BufferedReader REQUESTS =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));

    private Bridge() { }

    public static void main(String[] args) {
        Outbox.captureOutput();
        System.setIn(new InputStream() {
            @Override
            public int read() {
                throw Faults.unsupported("standard input", "ask in a dialog, or give the value in the project file");
            }
        });
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> Faults.warn("a Java thread", thrown));
        Runtime.getRuntime().addShutdownHook(new Thread(Bridge::announceExit));
        Threads.watch();
    }

    static List<?> request() {
        try {
            long start = System.nanoTime();
            while (!REQUESTS.ready() && System.nanoTime() - start < STAY_AWAKE) {
                Thread.yield();
            }
            String line = REQUESTS.readLine();
            if (line != null) {
                Threads.beginTurn();
                return Json.read(line);
            }
        } catch (IOException e) {
            System.err.println(e);
        }
        Runtime.getRuntime().halt(0);
        return List.of();
    }

    /** Serves requests until this thread is no longer the leader. */
    static void lead() {
        boolean leads = true;
        while (leads) {
            try {
                leads = serve(request());
            } catch (Throwable thrown) {
                Faults.fatal("the project's Java", thrown);
                Outbox.reply();
            }
        }
    }

    private static boolean serve(List<?> request) throws Exception {
        switch ((String) request.get(0)) {
            case "update" -> {
                return World.update(request);
            }
            case "call" -> {
                return new Call(request).begin();
            }
            case "start" -> World.start(request);
            case "next" -> Call.next(((Double) request.get(1)).longValue());
            case "beliefs" -> Beliefs.deliver(request);
            case "scene" -> Grid.draw(World.environment());
            default -> {
                stop();
                return false;
            }
        }
        Outbox.reply();
        return true;
    }

    /** Exits as Jason does, so that the project's shutdown hooks run. The last reply is that of our own. */
    private static void stop() {
        CompletableFuture.delayedExecutor(SECONDS_TO_STOP, TimeUnit.SECONDS, Runnable::run).execute(() -> {
            Outbox.add("warning", "the project's Java did not stop within " + SECONDS_TO_STOP + " s, and was ended");
            announceExit();
            Runtime.getRuntime().halt(0);
        });
        try {
            Society.INSTANCE.close();
        } catch (Throwable thrown) {
            Faults.warn("the environment's `stop`", thrown);
        }
        System.exit(0);
    }

    private static void announceExit() {
        String place = "";
        for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
            for (StackTraceElement frame : thread.getValue()) {
                if ("java.lang.Runtime".equals(frame.getClassName()) && "exit".equals(frame.getMethodName())) {
                    place = Faults.place(thread.getValue());
                }
            }
        }
        Outbox.endOutput();
        Outbox.add("exit", place);
        Outbox.reply();
    }
}
