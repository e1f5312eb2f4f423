package tertulia;

import jason.asSyntax.ASSyntax;
import jason.asSyntax.Term;
import jason.infra.local.BaseLocalMAS;
import jason.infra.local.LocalAgArch;
import jason.mas2j.MAS2JProject;
import jason.runtime.RuntimeServices;
import jason.runtime.RuntimeServicesFactory;
import jason.runtime.Settings;
import jason.util.Config;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The agents as the project's Java sees them, through the runtime services or `RunLocalMAS.getRunner()`. */
final class Society extends BaseLocalMAS implements InvocationHandler {
    static final Society INSTANCE = new Society();

    /** The record that will create each agent that has a name and has not been started. */
    private final Map<String, Object[]> unstarted = new ConcurrentHashMap<>();
    private String name;
    private String file;
    private volatile boolean running = true;

    private Society() { }

    void open(World world, String projectName, String projectFile) {
        // Otherwise any `Agent` that the project's Java builds would start a web server.
        Config.get().setProperty(Config.START_WEB_MI, "false");
        runner = this;
        env = world;
        name = projectName;
        file = projectFile;
        Class<?>[] services = {RuntimeServices.class};
        RuntimeServicesFactory.set((RuntimeServices) Proxy.newProxyInstance(getClass().getClassLoader(), services, this));
    }

    void close() throws Exception {
        running = false;
        for (Member member : members()) {
            member.destroyActions();
        }
        World.close();
    }

    Member join(String agent) {
        return (Member) ags.computeIfAbsent(agent, Member::new);
    }

    void leave(String agent) {
        ags.remove(agent);
    }

    @SuppressWarnings("unchecked")
    Collection<Member> members() {
        return (Collection<Member>) (Collection<?>) ags.values();
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Exception {
        switch (method.getName()) {
            case "createAgent":
                return create(args);
            case "startAgent":
                Object[] creation = unstarted.remove((String) args[0]);
                if (creation != null) {
                    Outbox.add("create", creation);
                }
                return null;
            case "killAgent":
                Outbox.add("kill", args[0]);
                return ags.containsKey(args[0]);
            case "stopMAS":
                finish(0, true, args == null ? 0 : (Integer) args[2]);
                return null;
            case "getNewAgentName":
                return unusedName((String) args[0]);
            case "getAgentsName", "getAgentsNames":
                return ags.keySet();
            case "getAgentsQty":
                return ags.size();
            case "getAgentSnapshot":
                return ags.containsKey(args[0]) ? getAg((String) args[0]).getTS().getAg() : null;
            case "getDefaultAgArchs":
                return new ArrayList<String>();
            case "isRunning":
                return running;
            case "getMASName", "toString":
                return name;
            default:
                throw Faults.unsupported("the runtime service `" + method.getName() + "`", Mind.IN_AGENTSPEAK);
        }
    }

    private String unusedName(String wanted) {
        String unused = wanted;
        for (int suffix = 1; ags.containsKey(unused); suffix++) {
            unused = wanted + "_" + suffix;
        }
        return unused;
    }

    private synchronized String create(Object[] args) throws Exception {
        String agent = unusedName((String) args[0]);
        boolean hasClass = args[2] != null && !"jason.asSemantics.Agent".equals(args[2]);
        if (hasClass || args[3] != null && !((List<?>) args[3]).isEmpty()) {
            Outbox.add("warning", "Java creates `" + agent + "` with classes of its own, and the standard ones are used");
        }
        Settings settings = args[5] == null ? new Settings() : (Settings) args[5];
        Object source = args[1] == null ? args[0] + ".asl" : args[1];
        unstarted.put(agent, new Object[] {
            agent, source, listed(settings, Settings.INIT_BELS), listed(settings, Settings.INIT_GOALS),
        });
        join(agent);
        return agent;
    }

    private static Json.Raw listed(Settings settings, String key) throws Exception {
        String text = settings.getUserParameter(key);
        return Terms.json((Term) ASSyntax.parseList("[" + (text == null ? "" : text) + "]"));
    }

    @Override
    public RuntimeServices getRuntimeServices() {
        return RuntimeServicesFactory.get();
    }

    @Override
    public synchronized MAS2JProject getProject() {
        if (project == null) {
            project = MAS2JProject.parse(file);
        }
        return project;
    }

    @Override
    public void finish(int deadline, boolean stopsJvm, int status) {
        Outbox.add("stop", status);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void addAg(LocalAgArch agent) {
        throw Faults.unsupported("an agent of its own making", "create it with `createAgent` of the runtime services");
    }

    @Override
    public void setupLogger() { }

    @Override
    public boolean hasDebugControl() {
        return false;
    }

    @Override
    public void enableDebugControl() {
        throw Faults.unsupported("Jason's debugger", "use `tertulia repl`");
    }
}
