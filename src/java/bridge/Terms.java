package tertulia;

import jason.NoValueException;
import jason.asSyntax.ASSyntax;
import jason.asSyntax.Atom;
import jason.asSyntax.BinaryStructure;
import jason.asSyntax.ListTerm;
import jason.asSyntax.ListTermImpl;
import jason.asSyntax.Literal;
import jason.asSyntax.LiteralImpl;
import jason.asSyntax.NumberTerm;
import jason.asSyntax.ObjectTerm;
import jason.asSyntax.Plan;
import jason.asSyntax.StringTerm;
import jason.asSyntax.Term;
import jason.asSyntax.Trigger;
import jason.asSyntax.UnnamedVar;
import jason.asSyntax.VarTerm;
import jason.asSyntax.parser.ParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Converts terms to and from the JSON of terms.rs. One instance numbers one set of variables. */
final class Terms {
    private static final int DEEPEST = 100;
    /** Agents may hold an object for ever, so none is freed. */
    private static final List<Term> OBJECTS = new ArrayList<>();
    private static final Map<Object, String> HANDLES = new IdentityHashMap<>();

    /** In the order of their numbers. */
    final List<VarTerm> variables = new ArrayList<>();

    Term read(Object json) {
        if (json instanceof Double number) {
            return ASSyntax.createNumber(number);
        }
        if (json instanceof String name) {
            // On Jason a name is a `LiteralImpl` if it comes from a variable, and projects cast it so.
            return "true".equals(name) ? Literal.LTrue : "false".equals(name) ? Literal.LFalse : new LiteralImpl(name);
        }
        List<?> parts = (List<?>) json;
        return switch ((String) parts.get(0)) {
            case "s" -> ASSyntax.createString((String) parts.get(1));
            case "n" -> ASSyntax.createNumber(Double.parseDouble((String) parts.get(1)));
            case "v" -> variable(((Double) parts.get(1)).intValue(), (String) parts.get(2));
            case "l" -> ASSyntax.createList(readAll(parts, 1));
            case "t" -> {
                ListTerm list = ASSyntax.createList(readAll((List<?>) parts.get(1), 0));
                list.setTail((VarTerm) read(parts.get(2)));
                yield list;
            }
            case "c" -> new LiteralImpl((String) parts.get(1)).addTerms(readAll(parts, 2));
            case "p" -> {
                Atom space = "default".equals(parts.get(1)) ? Literal.DefaultNS : new Atom((String) parts.get(1));
                Literal literal = new LiteralImpl(space, "".equals(parts.get(2)), (String) parts.get(3));
                literal.addTerms(readAll((List<?>) parts.get(4), 0));
                yield literal.addAnnots(readAll((List<?>) parts.get(5), 0));
            }
            case "o" -> object(((Double) parts.get(1)).intValue());
            default -> parse((String) parts.get(1));
        };
    }

    /** Jason gives an action or a belief all of a literal's methods, even if it is only a name. */
    Literal readLiteral(Object json) {
        return ((Literal) read(json)).forceFullLiteralImpl();
    }

    List<Term> readAll(List<?> items, int from) {
        List<Term> terms = new ArrayList<>();
        for (Object item : items.subList(from, items.size())) {
            terms.add(read(item));
        }
        return terms;
    }

    private VarTerm variable(int number, String name) {
        while (variables.size() <= number) {
            variables.add(null);
        }
        if (variables.get(number) == null) {
            VarTerm named = Character.isUpperCase(name.charAt(0)) ? new VarTerm(name) : null;
            variables.set(number, named == null || variables.contains(named) ? new UnnamedVar() : named);
        }
        return variables.get(number);
    }

    static Term parse(String text) {
        try {
            return ASSyntax.parseTerm(text);
        } catch (ParseException e) {
            throw new IllegalArgumentException("Jason cannot read the term " + text);
        }
    }

    private static synchronized Term object(int number) {
        return OBJECTS.get(number);
    }

    /** The text is that of the first crossing, so that the term stays equal to itself. */
    private static synchronized String handle(Term term) {
        Object object = term instanceof ObjectTerm wrapper ? wrapper.getObject() : term;
        if (!HANDLES.containsKey(object)) {
            StringBuilder out = new StringBuilder("[\"o\"," + OBJECTS.size() + ",");
            HANDLES.put(object, Json.quote(String.valueOf(object), out).append(']').toString());
            OBJECTS.add(term);
        }
        return HANDLES.get(object);
    }

    static Json.Raw json(Term term) {
        StringBuilder out = new StringBuilder();
        new Terms().write(term, 0, out);
        return new Json.Raw(out.toString());
    }

    private void write(Term term, int depth, StringBuilder out) {
        if (depth > DEEPEST) {
            throw new IllegalArgumentException("a term is nested too deeply to pass to Tertulia");
        } else if (term instanceof VarTerm variable) {
            if (!variables.contains(variable)) {
                variables.add(variable);
            }
            out.append("[\"v\",").append(variables.indexOf(variable)).append(',');
            Json.quote(variable.isUnnamedVar() ? "_" : variable.getFunctor(), out).append(']');
        } else if (term instanceof ListTermImpl list && list.getTail() != null) {
            writeAll("[\"t\",[", list.getAsList(), depth + 1, out);
            write(list.getTail(), depth + 1, out.append(','));
            out.append(']');
        } else if (term.isList() || term.isSet()) {
            writeAll("[\"l\"", (Collection<?>) term, depth, out);
        } else if (term.isString()) {
            Json.quote(((StringTerm) term).getString(), out.append("[\"s\",")).append(']');
        } else if (term.isRule() || term.isPlanBody() || term instanceof Plan || term instanceof Trigger) {
            String code = term.toString().trim().replaceAll("\\.$", "");
            Json.quote(code.startsWith("{") ? code : "{ " + code + " }", out.append("[\"x\",")).append(']');
        } else if (term.isArithExpr() ? !term.isGround() : term instanceof BinaryStructure) {
            Json.quote(term.toString(), out.append("[\"x\",")).append(']');
        } else if (term.isNumeric()) {
            double number = number((NumberTerm) term);
            out.append(Double.isFinite(number) ? Double.toString(number) : "[\"n\",\"" + number + "\"]");
        } else if (term instanceof Literal literal) {
            writeLiteral(literal, depth, out);
        } else {
            out.append(handle(term));
        }
    }

    private static double number(NumberTerm term) {
        try {
            return term.solve();
        } catch (NoValueException e) {
            throw new IllegalArgumentException(term + " has no value");
        }
    }

    private void writeLiteral(Literal literal, int depth, StringBuilder out) {
        List<Term> args = literal.hasTerm() ? literal.getTerms() : List.of();
        if (literal.negated() || literal.hasAnnot() || !literal.getNS().equals(Literal.DefaultNS)) {
            Json.quote(literal.getNS().getFunctor(), out.append("[\"p\","));
            Json.quote(literal.getFunctor(), out.append(literal.negated() ? ",\"~\"," : ",\"\","));
            writeAll(",[", args, depth + 1, out);
            writeAll(",[", literal.hasAnnot() ? literal.getAnnots() : List.of(), depth + 1, out);
            out.append(']');
        } else if (args.isEmpty()) {
            Json.quote(literal.getFunctor(), out);
        } else {
            writeAll("", args, depth, Json.quote(literal.getFunctor(), out.append("[\"c\",")));
        }
    }

    /** Writes the opening, the terms and a closing bracket. */
    private void writeAll(String opening, Collection<?> terms, int depth, StringBuilder out) {
        out.append(opening);
        for (Object term : terms) {
            write((Term) term, depth + 1, out.charAt(out.length() - 1) == '[' ? out : out.append(','));
        }
        out.append(']');
    }
}
