package tertulia;

import jason.JasonException;
import jason.asSemantics.Unifier;
import jason.asSyntax.Atom;
import jason.asSyntax.Literal;
import jason.asSyntax.PredicateIndicator;
import jason.bb.BeliefBase;
import jason.bb.DefaultBeliefBase;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** An agent's beliefs, fetched from Tertulia a predicate at a time, when they are read. */
final class Beliefs extends BeliefBase {
    /** In place of a name: all beliefs. */
    private static final String ALL = "";
    private static final AtomicLong TICKETS = new AtomicLong();
    private static final Map<Long, CompletableFuture<List<?>>> AWAITED = new ConcurrentHashMap<>();

    private final String agent;
    /** What the current call of an internal action has fetched and changed. Other readers keep nothing. */
    private final ThreadLocal<Copy> copy = new ThreadLocal<>();

    private static final class Copy {
        final Set<String> names = new HashSet<>();
        final List<Literal> added = new ArrayList<>();
        BeliefBase base;
    }

    Beliefs(String agent) {
        this.agent = agent;
    }

    void beginCall() {
        copy.set(new Copy());
    }

    void endCall() {
        copy.remove();
    }

    static void deliver(List<?> request) {
        AWAITED.remove(((Double) request.get(1)).longValue()).complete((List<?>) request.get(2));
        Threads.noteWork();
    }

    private List<?> fetch(String name) {
        CompletableFuture<List<?>> beliefs = new CompletableFuture<>();
        Runnable ask = () -> {
            Outbox.add("need", name);
            Outbox.reply();
            beliefs.complete((List<?>) Bridge.request().get(2));
        };
        if (copy.get() != null && Threads.cannotWait()) {
            ask.run();
        } else if (Threads.cannotWait()) {
            throw Faults.unsupported("the beliefs of " + agent + " while the agents wait for it",
                "read them in an action, or in an internal action that is a step of a plan");
        } else if (copy.get() == null || !Threads.asLeader(ask)) {
            long ticket = TICKETS.incrementAndGet();
            AWAITED.put(ticket, beliefs);
            Outbox.add("read", agent, ticket, name);
        }
        return beliefs.join();
    }

    /** A belief base that has at least the beliefs with this name. */
    private BeliefBase with(String name) {
        Copy known = copy.get() == null ? new Copy() : copy.get();
        known.base = known.base == null ? new DefaultBeliefBase() : known.base;
        try {
            if (!known.names.contains(ALL) && !known.names.contains(name)) {
                for (Object json : fetch(name)) {
                    Literal belief = new Terms().readLiteral(json);
                    if (!known.names.contains(belief.getFunctor())) {
                        known.base.add(1, belief);
                    }
                }
                known.names.add(name);
            }
            for (Literal belief : known.added) {
                known.base.add(belief);
            }
        } catch (JasonException e) {
            throw new IllegalStateException(e);
        }
        known.added.clear();
        return known.base;
    }

    /** Needs no fetching, since Tertulia decides whether there is an event. */
    void addWithEvent(Literal belief) {
        Literal own = belief.copy().forceFullLiteralImpl();
        own = own.hasSource() ? own : own.addAnnots(TSelf);
        Outbox.add("believe", agent, Terms.json(own));
        if (copy.get() != null) {
            copy.get().added.add(own);
        }
    }

    @Override
    public boolean add(Literal belief) throws JasonException {
        return add(0, belief);
    }

    @Override
    public boolean add(int index, Literal belief) throws JasonException {
        Json.Raw json = Terms.json(belief);
        boolean isNew = with(belief.getFunctor()).add(index, belief);
        Outbox.add("insert", agent, json, index == 0);
        return isNew;
    }

    @Override
    public boolean remove(Literal belief) {
        Json.Raw json = Terms.json(belief);
        boolean wasThere = with(belief.getFunctor()).remove(belief);
        if (wasThere) {
            Outbox.add("delete", agent, json);
        }
        return wasThere;
    }

    @Override
    public boolean abolish(PredicateIndicator predicate) {
        return removeAll(getCandidateBeliefs(predicate));
    }

    @Override
    public boolean abolish(Atom namespace, PredicateIndicator predicate) {
        return abolish(predicate);
    }

    @Override
    public void clear() {
        removeAll(iterator());
    }

    private boolean removeAll(Iterator<Literal> beliefs) {
        boolean any = false;
        while (beliefs != null && beliefs.hasNext()) {
            any |= remove(beliefs.next().copy());
        }
        return any;
    }

    /** Iterates over a copy, and passes removals on. */
    private Iterator<Literal> passing(Iterator<Literal> source) {
        if (source == null) {
            return null;
        }
        List<Literal> all = new ArrayList<>();
        source.forEachRemaining(all::add);
        return new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < all.size();
            }

            @Override
            public Literal next() {
                return all.get(next++);
            }

            @Override
            public void remove() {
                Beliefs.this.remove(all.get(next - 1).copy());
            }
        };
    }

    @Override
    public Iterator<Literal> iterator() {
        return passing(with(ALL).iterator());
    }

    @Override
    public Iterator<Literal> getCandidateBeliefs(PredicateIndicator predicate) {
        return passing(with(predicate.getFunctor().replace("~", "")).getCandidateBeliefs(predicate));
    }

    @Override
    public Iterator<Literal> getCandidateBeliefs(Literal like, Unifier unifier) {
        return passing(with(like.isVar() ? ALL : like.getFunctor()).getCandidateBeliefs(like, unifier));
    }

    @Override
    public Iterator<Literal> getPercepts() {
        return passing(with(ALL).getPercepts());
    }

    @Override
    public Literal contains(Literal belief) {
        return with(belief.getFunctor()).contains(belief);
    }

    @Override
    public Set<Atom> getNameSpaces() {
        return with(ALL).getNameSpaces();
    }

    @Override
    public int size() {
        return with(ALL).size();
    }

    @Override
    public BeliefBase clone() {
        return with(ALL).clone();
    }

    @Override
    public String toString() {
        return with(ALL).toString();
    }
}
