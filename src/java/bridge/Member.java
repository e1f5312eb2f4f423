package tertulia;

import jason.ReceiverNotFoundException;
import jason.asSemantics.ActionExec;
import jason.asSemantics.Message;
import jason.asSemantics.TransitionSystem;
import jason.asSyntax.Literal;
import jason.asSyntax.Term;
import jason.bb.StructureWrapperForLiteral;
import jason.environment.Environment;
import jason.infra.local.LocalAgArch;
import jason.infra.local.LocalEnvironment;
import jason.runtime.RuntimeServices;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.logging.Logger;

/** One agent from the outside: its name, its percepts and its messages. */
final class Member extends LocalAgArch {
    private static final long serialVersionUID = 1;

    private final String name;
    /** As last sent. With these keys, the order of events and the sameness of percepts are Jason's. */
    private transient Map<StructureWrapperForLiteral, Json.Raw> percepts;
    private transient Mind mind;

    Member(String name) {
        this.name = name;
    }

    synchronized Mind mind() {
        if (mind == null) {
            mind = new Mind(this);
        }
        return mind;
    }

    void destroyActions() throws Exception {
        if (mind != null) {
            mind.destroyActions();
        }
    }

    void perceive(Environment environment) {
        try {
            Collection<Literal> all = environment.getPercepts(name);
            if (percepts == null) {
                percepts = new HashMap<>();
                // The environment may take this agent for an earlier one of the same name.
                all = all == null ? environment.consultPercepts(name) : all;
            }
            if (all != null) {
                sendChanges(all);
            }
        } catch (RuntimeException thrown) {
            Faults.warn("the environment's `getPercepts`", thrown);
        }
    }

    private void sendChanges(Collection<Literal> all) {
        Set<StructureWrapperForLiteral> fresh = new HashSet<>();
        for (Literal percept : all) {
            fresh.add(new StructureWrapperForLiteral(percept));
        }
        for (var known = percepts.entrySet().iterator(); known.hasNext();) {
            var percept = known.next();
            if (!fresh.remove(percept.getKey())) {
                Outbox.add("remove", name, percept.getValue());
                known.remove();
            }
        }
        if (!percepts.isEmpty()) {
            Outbox.add("keep", name);
        }
        for (StructureWrapperForLiteral percept : fresh) {
            Json.Raw json = Terms.json(percept.getLiteral());
            percepts.put(new StructureWrapperForLiteral(percept.getLiteral().copy()), json);
            Outbox.add("add", name, json);
        }
    }

    @Override
    public void receiveMsg(Message message) {
        Term content = message.getPropCont() instanceof Term term ? term : Terms.parse("" + message.getPropCont());
        String sender = message.getSender() == null ? name : message.getSender();
        Outbox.add("send", name, sender, message.getIlForce(), Terms.json(content));
    }

    @Override
    public void sendMsg(Message message) throws ReceiverNotFoundException {
        LocalAgArch receiver = Society.INSTANCE.getAg(message.getReceiver());
        if (receiver == null) {
            throw new ReceiverNotFoundException("there is no agent called " + message.getReceiver());
        }
        if (message.getSender() == null) {
            message.setSender(name);
        }
        receiver.receiveMsg(message);
    }

    @Override
    public void broadcast(Message message) {
        message.setSender(name);
        for (Member member : Society.INSTANCE.members()) {
            if (member != this) {
                member.receiveMsg(message);
            }
        }
    }

    @Override
    public String getAgName() {
        return name;
    }

    @Override
    public TransitionSystem getTS() {
        return mind().getTS();
    }

    @Override
    public Logger getLogger() {
        return Logger.getLogger("agent." + name);
    }

    @Override
    public LocalEnvironment getEnvInfraTier() {
        return Society.INSTANCE.getEnvironmentInfraTier();
    }

    @Override
    public RuntimeServices getRuntimeServices() {
        return Society.INSTANCE.getRuntimeServices();
    }

    @Override
    public boolean isRunning() {
        return Society.INSTANCE.isRunning() && Society.INSTANCE.getAg(name) == this;
    }

    @Override
    public void stopAg() {
        Outbox.add("kill", name);
    }

    @Override
    public void act(ActionExec action) {
        throw Faults.unsupported("an agent's `act`", Mind.IN_AGENTSPEAK);
    }
}
