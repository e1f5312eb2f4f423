package tertulia;

import jason.asSemantics.Agent;
import jason.asSemantics.ArithFunction;
import jason.asSemantics.Circumstance;
import jason.asSemantics.Event;
import jason.asSemantics.Intention;
import jason.asSemantics.InternalAction;
import jason.asSemantics.Message;
import jason.asSemantics.TransitionSystem;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import jason.asSyntax.Trigger;
import jason.pl.PlanLibrary;
import jason.runtime.Settings;
import jason.util.RunnableSerializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;

/** The `Agent` that internal actions are given. It never reasons: it passes changes on to the real one. */
final class Mind extends Agent {
    static final String IN_AGENTSPEAK = "do that in AgentSpeak, in a plan for a goal or belief that the Java adds";
    private static final long serialVersionUID = 1;

    final transient Beliefs beliefs;
    /** The latest call of an internal action. */
    transient volatile Call call;
    private final Member member;
    private final transient Map<String, InternalAction> actions = new ConcurrentHashMap<>();
    private final transient Map<String, ArithFunction> functions = new HashMap<>();
    private final boolean isBuilt;

    Mind(Member member) {
        this.member = member;
        beliefs = new Beliefs(member.getAgName());
        setBB(beliefs);
        setTS(new Transitions());
        ts.setAgArch(member);
        setConsiderToAddMIForThisAgent(false);
        initAg();
        logger = member.getLogger();
        ts.setLogger(logger);
        isBuilt = true;
    }

    InternalAction action(String name) throws Exception {
        if (!actions.containsKey(name)) {
            actions.put(name, getIA(name));
        }
        return actions.get(name);
    }

    ArithFunction function(String name) throws Exception {
        if (!functions.containsKey(name)) {
            functions.put(name, (ArithFunction) Class.forName(name).getConstructor().newInstance());
        }
        return functions.get(name);
    }

    void destroyActions() throws Exception {
        for (InternalAction action : actions.values()) {
            action.destroy();
        }
    }

    @Override
    public void addToMindInspectorWeb() { }

    @Override
    public boolean addBel(Literal belief) {
        beliefs.addWithEvent(belief);
        return true;
    }

    @Override
    public PlanLibrary getPL() {
        if (isBuilt) {
            throw Faults.unsupported("an agent's plan library", IN_AGENTSPEAK);
        }
        return super.getPL();
    }

    private Object writeReplace() {
        throw Faults.unsupported("a serialised agent", "copy an agent with `.clone`, or save it with `.save_agent`");
    }

    private final class Transitions extends TransitionSystem {
        private static final long serialVersionUID = 1;

        Transitions() {
            super(Mind.this, new Queues(), new Settings(), null);
        }

        @Override
        public void updateEvents(Event event) {
            getC().addEvent(event);
        }

        @Override
        public void runAtBeginOfNextCycle(RunnableSerializable job) {
            Outbox.later(job);
        }

        @Override
        public boolean generateGoalDeletion(Intention intention, List<Term> annotations, Term reason) {
            Call.of(intention).abort();
            return true;
        }
    }

    private final class Queues extends Circumstance {
        private static final long serialVersionUID = 1;

        @Override
        public void addEvent(Event event) {
            Trigger trigger = event.getTrigger();
            String kind = trigger.getOperator().toString() + trigger.getType();
            Outbox.add("event", member.getAgName(), kind, Terms.json(trigger.getLiteral()));
        }

        @Override
        public void addMsg(Message message) {
            member.receiveMsg(message);
        }

        @Override
        public Intention getSelectedIntention() {
            return call == null ? null : call.intention();
        }

        @Override
        public void resumeIntention(Intention intention, Term reason) {
            Call.of(intention).resume();
        }

        @Override
        public void addRunningIntention(Intention intention) {
            Call.of(intention).resume();
        }

        @Override
        public Queue<Event> getEvents() {
            throw Faults.unsupported("an agent's queue of events", IN_AGENTSPEAK);
        }

        @Override
        public Iterator<Event> getEventsPlusAtomic() {
            return getEvents().iterator();
        }

        @Override
        public void clearEvents(boolean all) {
            getEvents();
        }

        @Override
        public Queue<Intention> getRunningIntentions() {
            throw Faults.unsupported("an agent's intentions", IN_AGENTSPEAK);
        }

        @Override
        public Iterator<Intention> getAllIntentions() {
            return getRunningIntentions().iterator();
        }

        @Override
        public void clearRunningIntentions() {
            getRunningIntentions();
        }

        @Override
        public Queue<Message> getMailBox() {
            throw Faults.unsupported("an agent's mailbox", IN_AGENTSPEAK);
        }
    }
}
