package tertulia;

import java.awt.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * One thread, the leader, reads requests and runs the project's Java itself, which is quick and keeps the
 * order. If that Java blocks, the main thread detaches it and makes another thread the leader.
 */
final class Threads {
    static final long MILLISECOND = 1_000_000;
    private static final long WATCH_INTERVAL = 2 * MILLISECOND;
    /** A thread that waits for input counts as running, so one that runs for this long is detached too. */
    private static final long LONGEST_TURN = 1000 * MILLISECOND;
    private static final long LONGEST_SETTLING = 100 * MILLISECOND;
    /** How long a thread that has been handed work may take to wake up. */
    private static final long WAKING = 200 * MILLISECOND;
    private static final long PATIENCE = 10_000 * MILLISECOND;

    private static final Thread MAIN = Thread.currentThread();
    private static final ThreadGroup GROUP = MAIN.getThreadGroup();
    private static final Executor POOL = Executors.newCachedThreadPool(Worker::new);
    private static final AtomicReference<Task> CURRENT = new AtomicReference<>();
    private static final Set<Thread> DETACHED = ConcurrentHashMap.newKeySet();
    /** Threads that were still running after settling, and are not waited for until they pause. */
    private static final Set<Thread> RESTLESS = Collections.newSetFromMap(new WeakHashMap<>());
    private static volatile Turn turn;
    private static Thread[] all = new Thread[16];
    private static long lastWork = System.nanoTime();

    private Threads() { }

    private static final class Worker extends Thread {
        Worker(Runnable job) {
            super(job, "tertulia");
        }
    }

    /** The job that the leader runs, and what its successor does first. */
    record Task(Thread thread, Runnable successor) { }

    /** The time from a request to its reply. */
    private record Turn(Thread leader, long start) { }

    static void beginTurn() {
        turn = new Turn(Thread.currentThread(), System.nanoTime());
    }

    static void endTurn() {
        turn = null;
    }

    static void watch() {
        POOL.execute(Bridge::lead);
        Task watched = null;
        Turn reported = null;
        long since = 0;
        while (true) {
            LockSupport.parkNanos(WATCH_INTERVAL);
            Task task = CURRENT.get();
            since = task == watched ? since : System.nanoTime();
            watched = task;
            if (task != null
                    && (task.thread().getState() != Thread.State.RUNNABLE || System.nanoTime() - since > LONGEST_TURN)) {
                detach(task);
            }
            Turn now = turn;
            if (now != null && now != reported && System.nanoTime() - now.start() > PATIENCE) {
                reported = now;
                System.err.println("warning: all agents are waiting for the project's Java"
                    + Faults.place(now.leader().getStackTrace()) + "; Ctrl-C twice ends the run");
            }
        }
    }

    private static synchronized void detach(Task task) {
        if (CURRENT.compareAndSet(task, null)) {
            DETACHED.add(task.thread());
            endTurn();
            POOL.execute(task.successor());
        }
    }

    /** Runs a job as the leader, and returns whether this thread is still the leader. */
    static boolean run(Runnable job, Runnable successor) {
        Task task = new Task(Thread.currentThread(), successor);
        CURRENT.set(task);
        job.run();
        Thread.interrupted();
        return CURRENT.compareAndSet(task, null);
    }

    /** Called by a thread that `run` found detached, after it has left its result in the outbox. */
    static synchronized void retire() {
        DETACHED.remove(Thread.currentThread());
        Outbox.wake();
    }

    /** Runs part of the current job where it cannot be detached. Returns false if it is detached already. */
    static boolean asLeader(Runnable part) {
        Task task = CURRENT.get();
        if (task == null || task.thread() != Thread.currentThread() || !CURRENT.compareAndSet(task, null)) {
            return false;
        }
        part.run();
        CURRENT.set(task);
        return true;
    }

    /** Whether the leader would stop for good if this thread waited for a later request. */
    static boolean cannotWait() {
        Task task = CURRENT.get();
        return Thread.currentThread() instanceof Worker && (task == null || task.thread() != Thread.currentThread())
            && !isDetached(Thread.currentThread());
    }

    private static synchronized boolean isDetached(Thread thread) {
        return DETACHED.contains(thread);
    }

    /** The threads that run the project's Java beside the leader. */
    static List<Thread> others() {
        int count = GROUP.getParent().enumerate(all);
        while (count == all.length) {
            all = new Thread[2 * count];
            count = GROUP.getParent().enumerate(all);
        }
        List<Thread> others = new ArrayList<>(DETACHED);
        for (int i = 0; i < count; i++) {
            Thread thread = all[i];
            boolean isOurs = thread == MAIN || thread instanceof Worker;
            if (GROUP.parentOf(thread.getThreadGroup()) ? !isOurs : isVirtual(thread)) {
                others.add(thread);
            }
        }
        return others;
    }

    /** Virtual threads cannot be listed, but the threads that run them and wake them can. */
    private static boolean isVirtual(Thread thread) {
        String name = thread.getName();
        return name.startsWith("VirtualThread-unparker") || name.endsWith("-delayScheduler")
            || name.startsWith("ForkJoinPool") && thread.getState() == Thread.State.RUNNABLE;
    }

    static void noteWork() {
        lastWork = System.nanoTime();
    }

    /** Lets the other threads finish what they are doing, so that agents do not perceive half of it. */
    static void settle(List<Thread> others) {
        long start = System.nanoTime();
        for (Thread thread : others) {
            if (thread.getState() != Thread.State.RUNNABLE) {
                RESTLESS.remove(thread);
            }
            while (thread.getState() == Thread.State.RUNNABLE && !isSwing(thread) && !RESTLESS.contains(thread)) {
                LockSupport.parkNanos(MILLISECOND / 20);
                if (System.nanoTime() - start > LONGEST_SETTLING) {
                    RESTLESS.add(thread);
                }
            }
        }
    }

    /** Whether something may happen without an agent doing anything. */
    static boolean areActive(List<Thread> others) {
        for (Thread thread : others) {
            if (thread.getState() != Thread.State.WAITING || System.nanoTime() - lastWork < WAKING
                    || DETACHED.contains(thread) || isSwing(thread) && showsWindow()) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSwing(Thread thread) {
        return thread.getName().startsWith("AWT-EventQueue");
    }

    private static boolean showsWindow() {
        for (Window window : Window.getWindows()) {
            if (window.isVisible()) {
                return true;
            }
        }
        return false;
    }
}
