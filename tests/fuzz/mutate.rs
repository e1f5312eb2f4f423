//! Changes to AgentSpeak text that mostly leave it well formed, which changes of bytes seldom do.

use std::sync::LazyLock;

const LEAVES: &str = r#"X Y L S _ a b g self bob all true 0 1 2 3 -1 0.5 100 1e9 1e18 1e308 -1e308
    1e999 (1e999-1e999) 4294967296 "" "a" "é" "a.asl" "%s%5d" "(a*)*" "+!g." "p(X)" "now+1s" []
    [X] [X|L] [a|b] [1,2,3] [a,b] [[],[]] {} {+!g} {+b} tell achieve askOne askAll tellHow askHow
    untell unachieve signal n::a X::a ~X X[a] source(self) atomic p(X) p(1) math.random"#;

/// `$` stands for a term, `%` for a step, and `&&` for the name of an internal action.
const TERMS: &str = "p($) p($,$) ~p($) p($)[$] g[$] n::p($) X[$] X::p($) [$] [$,$] [$|$] ($+$)
    ($*$) ($**$) (-$) ($&$) ($|$) not($) ($=$) ($<$) ($=..$) {%} {%;%} {+!g($)} {+!g($)<-%}
    {@l[$]+p($):$<-%} {p($):-$} &&($) &&($,$) &&($,$,$) g[hard_deadline($)]";
const STEPS: &str = "&& &&($) &&($) &&($,$) &&($,$) &&($,$) &&($,$,$) &&($,$,$) &&($,$,$,$)
    &&($,$,$,$,$) X=$ Y=$ L=$ X=..$ $=$ !g !g($) !!g !!g($) !X +p($) -p($) -+p($) +X -X ?p($) ?X X
    +{p($):-$} +{+!g<-%} if($){%}else{%} for($){%} while($){%} (%|&|%) (%|||%) .set.create(S)
    .map.create(S) .queue.create(S) .send($,$,$) .wait($) p($) for(&&($,$)){%}";
const CLAUSES: &str = "!h.\\+!h<-%;%;%. !g.\\+!g<-%;%. -!g<-%. +!g($):$<-%. +p($)<-%. ^!g[$]<-%.
    p($). p($):-$. +?p($)<-%. @l[$]+!g<-%. +!g<:$<-%.\\{+p($)<-%.} !g($). -!X[$]<-%.";

static ACTIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let rows = include_str!("../../docs/actions.md").lines();
    let names = rows.filter_map(|row| row.strip_prefix("| `")?.split(['(', '`']).next());
    names.filter(|name| name.contains('.')).collect()
});

pub struct Mutator(pub u64);

impl Mutator {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick<T: Copy>(&mut self, choices: impl Iterator<Item = T>) -> Option<T> {
        let choices: Vec<T> = choices.collect();
        choices.get(self.below(choices.len())).copied()
    }

    fn make(&mut self, templates: &str, depth: usize) -> String {
        let template = self.pick(templates.split_whitespace()).unwrap_or_default();
        if templates == LEAVES {
            return template.to_owned();
        }
        let template = template.replace("&&", ACTIONS[self.below(ACTIONS.len())]);
        let fill = |part| match part {
            '$' if self.below(3) > 0 || depth > 3 => self.make(LEAVES, depth),
            '$' => self.make(TERMS, depth + 1),
            '%' if depth > 3 => "true".to_owned(),
            '%' => self.make(STEPS, depth + 1),
            '\\' => " ".to_owned(),
            other => other.to_string(),
        };
        template.chars().map(fill).collect()
    }

    /// The start and end of some argument.
    fn argument(&mut self, text: &str) -> Option<(usize, usize)> {
        let start = self.pick(text.match_indices(['(', ',', '[']))?.0 + 1;
        let mut depth = 0;
        let length = text[start..].find(|it| {
            depth += i32::from("([{".contains(it)) - i32::from(")]}".contains(it));
            depth < 0 || depth == 0 && it == ','
        })?;
        Some((start, start + length))
    }

    /// Replaces an argument, or adds a step or a clause.
    pub fn change(&mut self, text: &str) -> Option<String> {
        let ((start, end), new) = match self.below(8) {
            0 | 1 => (self.argument(text)?, self.make(LEAVES, 0)),
            2 => (self.argument(text)?, self.make(TERMS, 0)),
            3 => (self.argument(text)?, self.argument(text).map(|(a, b)| text[a..b].to_owned())?),
            4 | 5 => {
                let (at, mark) =
                    self.pick(text.match_indices(';').chain(text.match_indices("<-")))?;
                ((at + mark.len(), at + mark.len()), format!(" {};", self.make(STEPS, 0)))
            }
            kind => {
                let at = self.pick(text.match_indices('\n')).map_or(text.len(), |(at, _)| at);
                let is_script = text.starts_with(':');
                (
                    (at, at),
                    format!(
                        "\n{}",
                        self.make(if is_script && kind == 6 { STEPS } else { CLAUSES }, 0)
                    ),
                )
            }
        };
        Some(format!("{}{new}{}", &text[..start], &text[end..]))
    }
}
