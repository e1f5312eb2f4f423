package tertulia;

import jason.asSyntax.Structure;
import jason.environment.Environment;
import jason.infra.local.LocalEnvironment;
import jason.mas2j.ClassParameters;
import jason.mas2j.parser.mas2j;
import jason.runtime.RuntimeServices;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** The project's environment: its actions go in, and its percepts come out. */
final class World extends LocalEnvironment {
    /** How often agents perceive while other threads run and nothing else happens. */
    private static final long PERCEPTION_INTERVAL = 40 * Threads.MILLISECOND;

    private static final Queue<List<?>> ACTIONS = new ArrayDeque<>();
    private static final AtomicInteger BLOCKED = new AtomicInteger();
    private static Environment environment;
    private static boolean schedulesItself;
    /** How many actions may be under way: the size of the environment's own pool. */
    private static int mostAtOnce = 1;
    private static long lastPerception;
    private static volatile boolean mustPerceive;

    private World() throws Exception {
        super(null, Society.INSTANCE);
    }

    static Environment environment() {
        return environment;
    }

    static void start(List<?> request) throws Exception {
        World world = new World();
        Society.INSTANCE.open(world, (String) request.get(1), (String) request.get(2));
        String name = (String) request.get(3);
        for (Object agent : (List<?>) request.get(5)) {
            Society.INSTANCE.join((String) agent);
        }
        if (name.isEmpty()) {
            return;
        }
        try {
            String[] args = arguments((String) request.get(4));
            Environment made = (Environment) Class.forName(name).getConstructor().newInstance();
            world.setUserEnvironment(made);
            made.setEnvironmentInfraTier(world);
            made.init(args);
            schedulesItself = made.getClass().getMethod("scheduleAction", String.class, Structure.class, Object.class)
                .getDeclaringClass() != Environment.class;
            Field executor = Environment.class.getDeclaredField("executor");
            executor.setAccessible(true);
            mostAtOnce = executor.get(made) instanceof ThreadPoolExecutor pool ? pool.getMaximumPoolSize() : 1;
            environment = made;
        } catch (Throwable thrown) {
            Faults.fatal("starting the environment `" + name + "`", thrown);
        }
    }

    private static String[] arguments(String brackets) throws Exception {
        if (brackets.replaceAll("[()]", "").isBlank()) {
            return new String[0];
        }
        ClassParameters read = new mas2j(new StringReader("MAS m { environment: E" + brackets + " }")).mas().getEnvClass();
        return read.getParametersArray();
    }

    /** Returns whether this thread is still the leader. */
    static boolean update(List<?> request) {
        for (Object agent : (List<?>) request.get(1)) {
            Society.INSTANCE.leave((String) agent);
        }
        for (Object agent : (List<?>) request.get(2)) {
            Society.INSTANCE.join((String) agent);
            mustPerceive = true;
        }
        for (Object action : (List<?>) request.get(3)) {
            ACTIONS.add((List<?>) action);
        }
        long wait = ((Double) request.get(4)).longValue();
        if (wait > 0 && Outbox.awaitNews(wait)) {
            Threads.noteWork();
        }
        return act();
    }

    private static boolean act() {
        while (BLOCKED.get() < mostAtOnce && !ACTIONS.isEmpty()) {
            List<?> action = ACTIONS.remove();
            BLOCKED.incrementAndGet();
            Threads.noteWork();
            lastPerception = System.nanoTime();
            boolean leads = Threads.run(() -> execute(action), World::takeOver);
            BLOCKED.decrementAndGet();
            if (!leads) {
                Threads.retire();
                return false;
            }
        }
        report();
        return true;
    }

    private static void takeOver() {
        boolean leads = true;
        try {
            leads = act();
        } catch (Throwable thrown) {
            Faults.fatal("the project's Java", thrown);
            Outbox.reply();
        }
        if (leads) {
            Bridge.lead();
        }
    }

    private static void execute(List<?> request) {
        Long id = ((Double) request.get(0)).longValue();
        String agent = (String) request.get(1);
        try {
            Structure action = (Structure) new Terms().readLiteral(request.get(2));
            if (schedulesItself) {
                environment.scheduleAction(agent, action, id);
            } else {
                answer(id, action, environment.executeAction(agent, action));
            }
        } catch (Throwable thrown) {
            String reason = Faults.warn("the environment", thrown);
            Outbox.later(() -> Outbox.add("fail", id, reason));
        }
    }

    private static void answer(Long id, Structure action, boolean success) {
        Outbox.later(success
            ? () -> Outbox.add("succeed", id)
            : () -> Outbox.add("fail", id, "the environment refused `" + action + "`"));
    }

    /**
     * Invariant: activity is judged first, answers are taken next and percepts last. So no answer is left
     * behind when the run ends, and none arrives before the percepts that its action brought.
     */
    private static void report() {
        List<Thread> others = Threads.others();
        long now = System.nanoTime();
        boolean isDue = mustPerceive || Outbox.hasJobs() || now - lastPerception > PERCEPTION_INTERVAL;
        if (isDue) {
            Threads.settle(others);
        }
        boolean isActive = Threads.areActive(others) || !ACTIONS.isEmpty() || !Call.SUSPENDED.isEmpty();
        if (Outbox.doJobs() || isDue || !isActive) {
            mustPerceive = false;
            lastPerception = now;
            if (environment != null) {
                Society.INSTANCE.members().forEach(member -> member.perceive(environment));
            }
        }
        if (isActive || Outbox.hasJobs()) {
            Outbox.add("active", true);
        }
        Outbox.reply();
    }

    /** An internal action may change what its agent perceives in the next cycle. */
    static void afterCall(Member caller) {
        if (environment != null) {
            caller.perceive(environment);
        }
        if (mustPerceive || Outbox.hasJobs()) {
            Outbox.add("active", false);
        }
    }

    static void close() {
        if (environment != null) {
            environment.stop();
        }
    }

    @Override
    public void actionExecuted(String agent, Structure action, boolean success, Object id) {
        answer((Long) id, action, success);
    }

    @Override
    public void informAgsEnvironmentChanged(String... agents) {
        mustPerceive = true;
        Outbox.wake();
    }

    @Override
    public RuntimeServices getRuntimeServices() {
        return Society.INSTANCE.getRuntimeServices();
    }

    @Override
    public boolean isRunning() {
        return Society.INSTANCE.isRunning();
    }
}
