package tertulia;

import jason.JasonException;
import jason.asSemantics.ArithFunction;
import jason.asSemantics.IntendedMeans;
import jason.asSemantics.Intention;
import jason.asSemantics.InternalAction;
import jason.asSemantics.Option;
import jason.asSemantics.Unifier;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Literal;
import jason.asSyntax.Plan;
import jason.asSyntax.Term;
import jason.asSyntax.VarTerm;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One call of an internal action or a function. */
final class Call {
    /** Tertulia does not say when it abandons a query, so the longest unused are dropped. */
    private static final int MOST_OPEN = 50_000;
    private static final Map<Long, Call> OPEN = new LinkedHashMap<>();
    /** The calls that have suspended their intention, and have not yet resumed it. */
    static final Set<Call> SUSPENDED = ConcurrentHashMap.newKeySet();
    private static long tickets;

    private final long ticket = ++tickets;
    private final List<?> request;
    private final Mind mind;
    /** "step" if the call may wait and gives one answer, "query", or "function". */
    private final String mode;
    private final String name;
    private final Terms terms = new Terms();
    private final Unifier unifier = new Unifier();
    private boolean suspends;
    private Intention intention;
    private Iterator<?> answers;
    /** The values of the variables in the latest answer, or null if there was none. */
    private Json.Raw values;
    private Throwable thrown;

    /** The intention that a suspending action is shown. It stands for the call. */
    private static final class Suspension extends Intention {
        private static final long serialVersionUID = 1;
        private final transient Call call;

        Suspension(Call call) {
            this.call = call;
        }
    }

    Call(List<?> request) {
        this.request = request;
        mind = Society.INSTANCE.join((String) request.get(1)).mind();
        mode = (String) request.get(2);
        name = (String) request.get(3);
    }

    /** Returns whether this thread is still the leader. */
    boolean begin() {
        Threads.noteWork();
        if (!"step".equals(mode)) {
            run();
        } else if (!Threads.run(this::run, this::takeOver)) {
            if (thrown != null || values == null) {
                abort();
            } else if (!suspends) {
                Outbox.later(() -> Outbox.add("resume", ticket, values));
            }
            Threads.retire();
            return false;
        }
        if ("step".equals(mode)) {
            World.afterCall(Society.INSTANCE.join((String) request.get(1)));
        }
        report();
        Outbox.reply();
        return true;
    }

    private void takeOver() {
        Outbox.add("pending", ticket);
        Outbox.reply();
        Bridge.lead();
    }

    static void next(long ticket) {
        Call call = OPEN.remove(ticket);
        if (call == null) {
            Outbox.add("refuse", "ia_failed", "more than " + MOST_OPEN + " Java actions were left with answers to give");
        } else {
            call.run();
            call.report();
        }
    }

    private void run() {
        values = null;
        mind.call = this;
        mind.beliefs.beginCall();
        try {
            Object result = answers == null ? execute() : answers;
            if (result instanceof Iterator<?> iterator) {
                answers = iterator;
                values = iterator.hasNext() ? values((Unifier) iterator.next()) : null;
            } else if (Boolean.TRUE.equals(result)) {
                values = values(unifier);
            }
        } catch (Throwable e) {
            thrown = e;
        }
        mind.beliefs.endCall();
    }

    private Object execute() throws Exception {
        List<Term> args = terms.readAll((List<?>) request.get(4), 0);
        if ("function".equals(mode)) {
            ArithFunction function = mind.function(name);
            Term result = args.remove(args.size() - 1);
            if (!function.checkArity(args.size())) {
                throw new JasonException("it does not take " + args.size() + " arguments", JasonException.WRONG_ARGS);
            }
            double value = function.evaluate(mind.getTS(), args.toArray(new Term[0]));
            return unifier.unifies(result, ASSyntax.createNumber(value));
        }
        InternalAction action = mind.action(name);
        suspends = action.suspendIntention();
        if (suspends && !"step".equals(mode)) {
            throw new JasonException("it suspends the intention, so it must be a step of its own");
        }
        Literal call = ASSyntax.createLiteral(name, args.toArray(new Term[0]));
        return action.execute(mind.getTS(), unifier, action.prepareArguments(call, unifier));
    }

    private Json.Raw values(Unifier answer) {
        List<Term> all = new ArrayList<>();
        for (VarTerm variable : terms.variables) {
            all.add(variable == null ? ASSyntax.createVar() : variable.capply(answer));
        }
        return Terms.json(ASSyntax.createList(all));
    }

    private void report() {
        if (thrown != null) {
            Outbox.add("refuse", error(), reason());
        } else if (values != null && suspends) {
            SUSPENDED.add(this);
            Outbox.add("pending", ticket);
        } else if (values != null) {
            boolean hasMore = answers != null && !"step".equals(mode);
            Outbox.add("answer", values, hasMore ? ticket : null);
            if (hasMore && OPEN.put(ticket, this) == null && OPEN.size() > MOST_OPEN) {
                OPEN.remove(OPEN.keySet().iterator().next());
            }
        }
    }

    private String error() {
        if (thrown instanceof JasonException known) {
            for (Term annotation : known.getErrorTerms()) {
                if (annotation instanceof Literal literal && "error".equals(literal.getFunctor())) {
                    return literal.getTerm(0).toString();
                }
            }
        }
        return "ia_failed";
    }

    private String reason() {
        return "`" + name + (thrown == null ? "` failed" : "` threw " + Faults.describe(thrown));
    }

    synchronized Intention intention() {
        if (!suspends) {
            throw Faults.unsupported("the running intention", "pass what it needs as arguments of the action");
        }
        if (intention == null) {
            Plan plan = (Plan) Terms.parse("{ +!java <- call; rest }");
            intention = new Suspension(this);
            intention.push(new IntendedMeans(new Option(plan, unifier), plan.getTrigger()));
        }
        return intention;
    }

    static Call of(Intention intention) {
        if (intention instanceof Suspension suspension) {
            return suspension.call;
        }
        throw Faults.unsupported("an intention of its own making", Mind.IN_AGENTSPEAK);
    }

    void resume() {
        end(() -> Outbox.add("resume", ticket, values(unifier)));
    }

    void abort() {
        end(() -> Outbox.add("abort", ticket, reason()));
    }

    private void end(Runnable tell) {
        Outbox.later(() -> {
            SUSPENDED.remove(this);
            tell.run();
        });
    }
}
