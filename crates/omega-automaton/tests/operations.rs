//! The operations against the definition of acceptance, on seeded random automata.

use std::collections::BTreeSet;

use omega_automaton::acceptance::{SetId, Term};
use omega_automaton::label::Proposition;
use omega_automaton::omega_core::{self, Automaton, ByDebug, Explicit, SymbolId};
use omega_automaton::random::{Generator, Model};
use omega_automaton::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn budget() -> Budget {
    Budget::unlimited()
}

/// An edge as the oracle sees it: source, target, and a bit for each set.
type Arc = (usize, usize, u64);

fn reach(arcs: &[Arc], roots: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let mut seen: BTreeSet<_> = roots.into_iter().collect();
    while arcs.iter().filter(|arc| seen.contains(&arc.0) && seen.insert(arc.1)).count() > 0 {}
    seen
}

fn bits(automaton: &OmegaAutomaton, edge: &Edge) -> u64 {
    automaton.mark_table.sets(edge.marks).map(|set| 1 << set.index()).sum()
}

fn satisfies(acceptance: &Acceptance, recurring: &[u64]) -> bool {
    acceptance
        .accepts(|atom| recurring.iter().any(|m| (m >> atom.set.index() & 1 != 0) != atom.negated))
}

/// Tries every choice of the atoms under `Fin` that a cycle avoids, and every component that is left.
fn has_accepting_cycle(acceptance: &Acceptance, arcs: &[Arc], roots: &[usize]) -> bool {
    let fin = |term: &Term| if let Term::Fin(atom) = *term { Some(atom) } else { None };
    let fins: BTreeSet<_> = acceptance.postfix().iter().filter_map(fin).collect();
    let reachable = reach(arcs, roots.iter().copied());
    (0..1 << fins.len()).any(|choice| {
        let allowed = |arc: &Arc| {
            let mut avoided = fins.iter().zip(0..).filter(|(_, bit)| choice >> bit & 1 != 0);
            avoided.all(|(atom, _)| (arc.2 >> atom.set.index() & 1 != 0) == atom.negated)
        };
        let forward: Vec<_> = arcs.iter().copied().filter(allowed).collect();
        let backward: Vec<_> = forward.iter().map(|&(from, to, marks)| (to, from, marks)).collect();
        let mut unseen = reachable.clone();
        std::iter::from_fn(|| {
            let state = unseen.pop_first()?;
            let component = &reach(&forward, [state]) & &reach(&backward, [state]);
            unseen = &unseen - &component;
            let inner = forward
                .iter()
                .filter(|arc| component.contains(&arc.0) && component.contains(&arc.1));
            Some(inner.map(|arc| arc.2).collect::<Vec<_>>())
        })
        .any(|marks| !marks.is_empty() && satisfies(acceptance, &marks))
    })
}

fn naive_nonempty(automaton: &OmegaAutomaton, from: &[StateId]) -> bool {
    let arc = |(source, edge): (StateId, Edge)| {
        (source.index(), edge.target.index(), bits(automaton, &edge))
    };
    let arcs: Vec<_> = automaton.graph.all_edges().map(arc).collect();
    has_accepting_cycle(
        &automaton.acceptance,
        &arcs,
        &from.iter().map(|q| q.index()).collect::<Vec<_>>(),
    )
}

/// Whether the printed `letter`, a full conjunction or a symbol, is on `edge`.
fn reads(automaton: &OmegaAutomaton, edge: &Edge, letter: &str) -> bool {
    let names = automaton.alphabet.names();
    let holds = |name: &str| letter.split(" & ").any(|literal| literal.trim_matches('"') == name);
    match automaton.alphabet.kind() {
        AlphabetKind::Propositions => automaton
            .labels
            .contains(edge.label, |p| names.get_index(p.index()).is_some_and(|name| holds(name))),
        AlphabetKind::Symbols => names.iter().position(|name| holds(name)).is_some_and(|code| {
            automaton.labels.contains(edge.label, |p| code >> p.index() & 1 != 0)
        }),
    }
}

fn naive_accepts(automaton: &OmegaAutomaton, word: &Lasso) -> bool {
    let (letters, count) = (word.letters(), automaton.state_count());
    let mut arcs = Vec::new();
    for (at, (letter, next)) in (0..).map_while(|at| letters.step(at)).enumerate() {
        for (source, edge) in
            automaton.graph.all_edges().filter(|(_, e)| reads(automaton, e, letter))
        {
            arcs.push((
                at * count + source.index(),
                next * count + edge.target.index(),
                bits(automaton, &edge),
            ));
        }
    }
    let roots: Vec<_> = automaton.graph.initial.iter().map(|state| state.index()).collect();
    has_accepting_cycle(&automaton.acceptance, &arcs, &roots)
}

fn replay(automaton: &OmegaAutomaton, Witness { word, run }: &Witness) {
    let letters = word.letters();
    assert!(automaton.graph.initial.contains(&run.iter().next().unwrap().source));
    assert_eq!((letters.stem.len(), letters.cycle.len()), (run.stem.len(), run.cycle.len()));
    for (at, (step, letter)) in run.iter().zip(letters.iter()).enumerate() {
        assert_eq!(automaton.graph.out(step.source)[step.position], step.edge);
        assert_eq!(run.step(run.step(at).unwrap().1).unwrap().0.source, step.edge.target);
        assert!(reads(automaton, &step.edge, letter));
    }
    let recurring: Vec<_> = run.cycle.iter().map(|step| bits(automaton, &step.edge)).collect();
    assert!(satisfies(&automaton.acceptance, &recurring));
}

fn pairs(count: usize, within: Term, between: Term) -> Acceptance {
    let set = |index| SetId::at(index).into();
    let pair = |i| [Term::Fin(set(2 * i)), Term::Inf(set(2 * i + 1)), within, between];
    let terms = [Term::Constant(between == Term::And)].into_iter().chain((0..count).flat_map(pair));
    Acceptance::from_postfix(2 * count, terms.collect()).unwrap()
}

fn any_automaton(random: &mut Generator) -> OmegaAutomaton {
    let (states, sets, atoms) = (random.below(6), random.below(7), 1 + random.below(7));
    let density = 1.0 + random.below(4) as f64;
    let model = Model { states, propositions: 2, density, sets, accepting: 0.3 };
    let mut automaton = random.with_cubes(&model, 2).unwrap();
    automaton.acceptance = match random.below(9) {
        0 => Acceptance::generalized_buchi(sets),
        1 => Acceptance::generalized_co_buchi(sets),
        2 => Acceptance::parity_min_even(sets),
        3 | 4 if sets % 2 == 0 => pairs(sets / 2, Term::Or, Term::And),
        5 if sets % 2 == 0 => pairs(sets / 2, Term::And, Term::Or),
        _ => random.acceptance(sets, atoms),
    };
    automaton.graph.initial =
        automaton.graph.states().filter(|q| random.below(8) < [7, 1][q.index().min(1)]).collect();
    automaton.state_names = automaton.graph.states().map(|q| Some(q.to_string())).collect();
    automaton
}

/// Random words, and words along random cycles, which tell more.
fn words(automaton: &OmegaAutomaton, random: &mut Generator) -> Vec<Lasso> {
    let mut words: Vec<_> = (0..3).map(|_| random.lasso(&automaton.alphabet, 3).unwrap()).collect();
    for _ in 0..4 {
        let acceptance = random.acceptance(automaton.acceptance.set_count(), 4);
        let run = automaton.graph.accepting_run(&acceptance, &automaton.mark_table, &budget());
        words.extend(run.unwrap().map(|run| {
            let path = run.map(|step| step.edge.label);
            Lasso::choose(&automaton.alphabet, &automaton.labels, &path, &budget()).unwrap()
        }));
    }
    words
}

fn word(text: &str, kind: AlphabetKind) -> Result<Lasso, ReadError> {
    Lasso::parse(&Source::new("word", text), kind, &budget())
}

#[test]
fn emptiness_and_membership_follow_the_definition() -> Outcome {
    let (random, mut accepted) = (&mut Generator::new(1), 0);
    for _ in 0..1500 {
        let automaton = any_automaton(random);
        let witness = automaton.witness(&budget())?;
        assert_eq!(witness.is_some(), naive_nonempty(&automaton, &automaton.graph.initial));
        witness.inspect(|witness| replay(&automaton, witness));
        for printed in words(&automaton, random) {
            let witness = automaton
                .accepts(&word(&printed.to_string(), AlphabetKind::Propositions)?, &budget())?;
            assert_eq!(witness.is_some(), naive_accepts(&automaton, &printed));
            accepted +=
                usize::from(witness.inspect(|witness| replay(&automaton, witness)).is_some());
        }
    }
    assert!(accepted > 1000);
    Ok(())
}

#[test]
fn conversions_keep_the_language() -> Outcome {
    let random = &mut Generator::new(2);
    for _ in 0..1500 {
        let automaton = any_automaton(random);
        let generalized = automaton.clone().into_generalized_buchi(&budget())?;
        let buchi = automaton.clone().into_buchi(&budget())?;
        let state_based = automaton.clone().into_state_based(&budget())?;
        let trimmed = automaton.clone().trim(&budget())?;
        assert_eq!(
            generalized.acceptance,
            Acceptance::generalized_buchi(generalized.acceptance.set_count())
        );
        assert_eq!(buchi.acceptance, Acceptance::buchi());
        assert!(
            state_based
                .graph
                .edges
                .iter()
                .all(|row| row.windows(2).all(|e| e[0].marks == e[1].marks))
        );
        for state in trimmed.graph.states() {
            let old: usize = trimmed.state_names[state.index()].as_ref().unwrap().parse()?;
            assert!(naive_nonempty(&automaton, &[StateId::at(old)]));
        }
        for word in words(&automaton, random).into_iter().chain(words(&generalized, random)) {
            let expected = naive_accepts(&automaton, &word);
            for result in [&generalized, &buchi, &state_based, &trimmed] {
                assert_eq!(result.accepts(&word, &budget())?.is_some(), expected, "{word}");
            }
        }
    }
    Ok(())
}

/// A deterministic automaton, whose dual condition gives its complement.
fn deterministic(
    random: &mut Generator,
    states: usize,
    acceptance: Acceptance,
    odds: usize,
) -> OmegaAutomaton {
    let alphabet = Alphabet::symbols(["a", "b", "c"]);
    let graph = Graph { initial: vec![StateId::at(0)], ..Graph::default() };
    let mut automaton = OmegaAutomaton::new(alphabet, Labels::default(), acceptance, graph);
    for _ in 0..states {
        for symbol in SymbolId::range(3) {
            let label = automaton.alphabet.symbol_label(symbol, &mut automaton.labels).unwrap();
            let sets =
                SetId::range(automaton.acceptance.set_count()).filter(|_| random.below(odds) == 0);
            let marks = automaton.mark_table.marks(sets).unwrap();
            automaton.graph.edges.push(Edge {
                target: StateId::at(random.below(states)),
                marks,
                label,
            });
        }
        automaton.graph.edges.close_row();
    }
    automaton
}

#[test]
fn conversion_neither_adds_nor_loses_a_cycle() -> Outcome {
    let random = &mut Generator::new(3);
    for round in 0..600 {
        let acceptance = match round % 4 {
            0 => pairs(3, Term::Or, Term::And),
            1 => pairs(3, Term::And, Term::Or),
            _ => random.acceptance(5, 8),
        };
        let automaton = deterministic(random, 1 + round % 3, acceptance, 3);
        let converted = automaton.clone().into_generalized_buchi(&budget())?;
        let mut complement = automaton.clone();
        complement.acceptance = automaton.acceptance.dual();
        assert!(converted.product(&complement, &budget())?.is_empty(&budget())?);
        // A set for each edge, so that a condition can ask for exactly one set of edges.
        let (mut tagged, count) = (automaton.clone(), automaton.edge_count());
        let mut tags = (0..).map(|edge| Marks::from_bits(1 << edge));
        tagged.graph.remark(|_, _| tags.next().unwrap());
        for choice in 1..1 << count {
            let recurs = |edge: &usize| choice >> edge & 1 != 0;
            let marks = (0..count)
                .filter(recurs)
                .map(|edge| bits(&automaton, &automaton.graph.edges.items()[edge]));
            if satisfies(&automaton.acceptance, &marks.collect::<Vec<_>>()) {
                let term = |edge| {
                    [Term::Fin, Term::Inf][usize::from(recurs(&edge))](SetId::at(edge).into())
                };
                let terms = [Term::Constant(true)]
                    .into_iter()
                    .chain((0..count).flat_map(|edge| [term(edge), Term::And]));
                tagged.acceptance = Acceptance::from_postfix(count, terms.collect()).unwrap();
                if let Some(Witness { word, .. }) = tagged.witness(&budget())? {
                    assert!(converted.accepts(&word, &budget())?.is_some());
                }
            }
        }
    }
    Ok(())
}

/// `automaton` with the priorities of [`Graph::to_parity`] as its sets.
fn with_parity(automaton: &OmegaAutomaton) -> Result<OmegaAutomaton, Stop> {
    let Parity { mut graph, priorities, .. } =
        automaton.graph.to_parity(&automaton.acceptance, &automaton.mark_table, &budget())?;
    let edges = graph.edges.items_mut().iter_mut().zip(&priorities);
    edges.for_each(|(edge, priority)| edge.marks = Marks::from_bits(1 << priority));
    let (alphabet, labels) = (automaton.alphabet.clone(), automaton.labels.clone());
    Ok(OmegaAutomaton::new(alphabet, labels, Acceptance::parity_min_even(16), graph))
}

#[test]
fn priorities_accept_the_same_runs_with_as_few_copies_as_can_be() -> Outcome {
    let (random, mut most) = (&mut Generator::new(8), 0);
    for round in 0..900 {
        let acceptance = match round % 4 {
            0 => pairs(3, Term::Or, Term::And),
            1 => pairs(3, Term::And, Term::Or),
            _ => random.acceptance(5, 8),
        };
        let automaton = deterministic(random, 1 + round % 7, acceptance, 2 + round % 3);
        let parity = with_parity(&automaton)?;
        for (one, mut other) in [(&parity, automaton.clone()), (&automaton, parity.clone())] {
            other.acceptance = other.acceptance.dual();
            assert!(one.product(&other, &budget())?.is_empty(&budget())?, "{automaton}");
        }
        // Priorities that need no copy get none.
        assert_eq!(with_parity(&parity)?.state_count(), parity.state_count());
        most = most.max(parity.state_count() / automaton.state_count());
    }
    assert!(most > 2);
    Ok(())
}

#[test]
fn conversion_copies_no_more_than_the_condition_needs() -> Outcome {
    let random = &mut Generator::new(4);
    for _ in 0..100 {
        for (acceptance, copies) in
            [(pairs(6, Term::And, Term::Or), 6), (Acceptance::parity_min_even(9), 4)]
        {
            let automaton = deterministic(random, 30, acceptance, 9);
            assert!(automaton.into_buchi(&budget())?.state_count() <= 30 * (1 + copies));
        }
        // With the two sets of each pair equal, every cycle satisfies the Streett condition.
        let mut streett = deterministic(random, 30, pairs(15, Term::Or, Term::And), 9);
        streett.graph.remark(|_, edge| Marks::from_bits((edge.marks.bits() & 0x1555_5555) * 3));
        assert!(streett.into_buchi(&budget())?.state_count() <= 30);
        // Without `Fin`, a small condition needs more sets, but no copy.
        let inf = |set| Term::Inf(SetId::at(set).into());
        let terms = vec![inf(0), inf(1), Term::And, inf(2), inf(3), Term::And, Term::Or];
        let either = deterministic(random, 30, Acceptance::from_postfix(4, terms).unwrap(), 4);
        assert_eq!(either.into_generalized_buchi(&budget())?.state_count(), 30);
        // A Büchi automaton that is written as a parity automaton stays deterministic.
        let mut parity = deterministic(random, 30, Acceptance::parity_min_even(4), 9);
        parity.graph.remark(|_, _| Marks::from_bits(4 << random.below(2)));
        assert!(parity.into_buchi(&budget())?.properties(&budget())?.deterministic);
    }
    Ok(())
}

#[test]
fn more_sets_than_fit_in_a_word_are_converted() -> Outcome {
    let (random, mut nonempty) = (&mut Generator::new(5), 0);
    for _ in 0..20 {
        let model = Model { states: 12, propositions: 2, density: 5.0, sets: 60, accepting: 0.1 };
        let automaton = random.with_cubes(&model, 2)?;
        let converted = automaton.clone().into_generalized_buchi(&budget())?;
        assert!(converted.acceptance.set_count() <= Marks::INLINE);
        assert_eq!(
            converted.is_empty(&budget())?,
            !naive_nonempty(&automaton, &automaton.graph.initial)
        );
        if let (Some(old), Some(new)) =
            (automaton.witness(&budget())?, converted.witness(&budget())?)
        {
            replay(&automaton, &old);
            assert!(converted.accepts(&old.word, &budget())?.is_some());
            assert!(automaton.accepts(&new.word, &budget())?.is_some());
            nonempty += 1;
        }
    }
    assert!(nonempty > 5);
    Ok(())
}

#[test]
fn product_and_union_match_propositions_by_name() -> Outcome {
    let random = &mut Generator::new(6);
    for round in 0..1200 {
        let (left, mut right) = (any_automaton(random), any_automaton(random));
        right.alphabet =
            Alphabet::propositions([["p0", "p1"], ["p1", "p0"], ["q", "p0"]][round % 3]);
        let (product, union) = (left.product(&right, &budget())?, left.union(&right, &budget())?);
        for kind in [Acceptance::generalized_buchi, Acceptance::generalized_co_buchi] {
            let is_kind = |a: &OmegaAutomaton| a.acceptance == kind(a.acceptance.set_count());
            let sets = left.acceptance.set_count() * right.acceptance.set_count();
            if is_kind(&left) && is_kind(&right) && (1..=Marks::INLINE).contains(&sets) {
                assert!(is_kind(&product) && is_kind(&union));
            }
        }
        for word in words(&product, random).into_iter().chain(words(&union, random)) {
            let (one, other) = (naive_accepts(&left, &word), naive_accepts(&right, &word));
            assert_eq!(product.accepts(&word, &budget())?.is_some(), one && other);
            assert_eq!(union.accepts(&word, &budget())?.is_some(), one || other);
        }
    }
    Ok(())
}

#[test]
fn alignment_reorders_many_propositions() -> Outcome {
    let random = &mut Generator::new(7);
    let model = Model { states: 3, propositions: 30, density: 30.0, sets: 0, accepting: 0.0 };
    let (left, mut right) = (random.with_cubes(&model, 5)?, random.with_cubes(&model, 5)?);
    right.alphabet = Alphabet::propositions((10..40).rev().map(|p| format!("p{p}")));
    let aligned = Aligned::new(&left, &right, &budget())?;
    for _ in 0..200 {
        let letter: Vec<_> = (0..40).map(|_| random.below(2) == 0).collect();
        let number = |name: &String| name[1..].parse::<usize>().unwrap();
        for (old, new) in right.graph.edges.items().iter().zip(aligned.right.edges.items()) {
            let value =
                |alphabet: &Alphabet, p: Proposition| letter[number(&alphabet.names()[p.index()])];
            assert_eq!(
                right.labels.contains(old.label, |p| value(&right.alphabet, p)),
                aligned.labels.contains(new.label, |p| value(&aligned.alphabet, p))
            );
        }
    }
    Ok(())
}

/// Reads the symbols of a range for ever.
struct Among(std::ops::Range<u32>);

impl Automaton for Among {
    type State = ();
    type Symbol = u32;

    fn initial_states(&self) -> impl Iterator<Item = ()> {
        std::iter::once(())
    }

    fn symbols(&self, (): &(), out: &mut Vec<u32>) {
        out.extend(self.0.clone());
    }

    fn successors(&self, (): &(), _: &u32, out: &mut Vec<()>) {
        out.push(());
    }

    fn is_accepting(&self, (): &()) -> bool {
        true
    }
}

#[test]
fn symbols_are_matched_by_name_and_one_hot() -> Outcome {
    let among = |range| -> Result<_, NamingError> {
        let explicit = Explicit::explore(&Among(range), &budget())?;
        OmegaAutomaton::from_explicit(&explicit, &ByDebug, &|n: &u32| format!("s{n}"), &budget())
    };
    for (one, other) in
        [(0..1, 1..2), (0..4, 2..7), (5..700, 0..300), (0..512, 511..513), (0..0, 0..3)]
    {
        let (left, right) = (among(one.clone())?, among(other.clone())?);
        let (product, union) = (left.product(&right, &budget())?, left.union(&right, &budget())?);
        for symbol in [0, 1, 3, 4, 6, 255, 256, 299, 300, 511, 512, 699, 700] {
            let word = word(&format!("cycle{{s{symbol}}}"), AlphabetKind::Symbols)?;
            let (one, other) = (one.contains(&symbol), other.contains(&symbol));
            assert_eq!(product.accepts(&word, &budget())?.is_some(), one && other);
            assert_eq!(union.accepts(&word, &budget())?.is_some(), one || other);
        }
    }
    for (text, accepted) in
        [("cycle{s1; s0 & !x}", true), ("cycle{s0 & s1}", false), ("cycle{s0 & x}", false)]
    {
        let word = word(text, AlphabetKind::Propositions)?;
        assert_eq!(among(0..2)?.accepts(&word, &budget())?.is_some(), accepted, "{text}");
    }
    let explicit = Explicit::explore(&Among(0..3), &budget())?;
    let alike = OmegaAutomaton::from_explicit(
        &explicit,
        &ByDebug,
        &|n: &u32| (n % 2).to_string(),
        &budget(),
    );
    assert_eq!(alike.unwrap_err(), NamingError::SameName("0".into()));
    Ok(())
}

#[test]
fn properties_follow_their_definitions() -> Outcome {
    let random = &mut Generator::new(8);
    for _ in 0..1000 {
        let automaton = any_automaton(random);
        let (graph, found) = (&automaton.graph, automaton.properties(&budget())?);
        let choices = |state| {
            let on = |letter| {
                graph.out(state).iter().filter(|edge| reads(&automaton, edge, letter)).count()
            };
            ["", "p0", "p1", "p0 & p1"].map(on)
        };
        let branches = |state| choices(state).iter().any(|&count| count > 1);
        assert_eq!(found.deterministic, graph.initial.len() < 2 && !graph.states().any(branches));
        assert_eq!(
            found.complete,
            !graph.initial.is_empty() && graph.states().all(|q| !choices(q).contains(&0))
        );

        let arcs = graph
            .all_edges()
            .map(|(q, edge)| (q.index(), edge.target.index(), bits(&automaton, &edge)));
        let arcs: Vec<_> = arcs.collect();
        let component = |p: usize| {
            reach(&arcs, [p]).into_iter().filter(|&q| reach(&arcs, [q]).contains(&p)).collect()
        };
        let components: BTreeSet<Vec<_>> = reach(&arcs, graph.initial.iter().map(|q| q.index()))
            .into_iter()
            .map(component)
            .collect();
        let (mut accepting, mut weak, mut inherently_weak) = (Vec::new(), true, true);
        for members in &components {
            let inner: Vec<_> = arcs
                .iter()
                .copied()
                .filter(|arc| members.contains(&arc.0) && members.contains(&arc.1))
                .collect();
            weak &= inner.iter().all(|arc| arc.2 == inner[0].2);
            if has_accepting_cycle(&automaton.acceptance, &inner, members) {
                accepting.push(members[0]);
                inherently_weak &=
                    !has_accepting_cycle(&automaton.acceptance.dual(), &inner, members);
            }
        }
        assert_eq!((found.sccs, found.accepting_sccs), (components.len(), accepting.len()));
        assert_eq!((found.weak, found.inherently_weak), (weak, inherently_weak));
        assert_eq!(
            found.semi_deterministic,
            !reach(&arcs, accepting).into_iter().map(StateId::at).any(branches)
        );
    }
    Ok(())
}

#[test]
fn letters_are_read_with_the_precedence_of_spot() -> Outcome {
    let is_satisfiable = |letter: String| -> Result<bool, ReadError> {
        let word = word(&format!("cycle{{{letter}}}"), AlphabetKind::Propositions)?;
        Ok(!word.to_automaton().is_empty(&budget())?)
    };
    for (terse, explicit) in [
        ("!a & b | c", "((!a) && b) || c"),
        ("a | b xor c", "(a | b) & !c | !(a | b) & c"),
        ("a -> b -> c", "!a | !b | c"),
        ("a <-> b & TRUE", "a & b | ~a & ~\"b\" | 0"),
    ] {
        assert!(!is_satisfiable(format!("({terse}) & !({explicit}) | !({terse}) & ({explicit})"))?);
        assert!(is_satisfiable(terse.into())?);
    }
    assert!(is_satisfiable(format!("{}a{}", "(!".repeat(100_000), ")".repeat(100_000)))?);
    Ok(())
}

#[test]
fn odd_names_survive_printing() -> Outcome {
    let names =
        ["Full", "a b", "x\"y", "b\\c", "true", "xor", "cycle", "é", "x;}", "", "0", "_ok1"];
    let mut labels = Labels::default();
    for alphabet in [Alphabet::propositions(names), Alphabet::symbols(names)] {
        let cycle = match alphabet.kind() {
            AlphabetKind::Propositions => vec![Label::TRUE],
            AlphabetKind::Symbols => SymbolId::range(12)
                .map(|s| alphabet.symbol_label(s, &mut labels).unwrap())
                .collect(),
        };
        let printed = Lasso::choose(
            &alphabet,
            &labels,
            &omega_core::Lasso { stem: vec![], cycle },
            &budget(),
        )?;
        assert_eq!(word(&printed.to_string(), alphabet.kind())?.alphabet(), &alphabet);
    }
    Ok(())
}

#[test]
fn bad_words_are_refused_with_their_column() {
    for (text, error) in [
        ("a; b", "1:5: an infinite word must end in `cycle{…}`"),
        ("", "1:1: an infinite word must end in `cycle{…}`"),
        ("cycle{a &", "1:10: expected a proposition, `1`, `!` or `(`, but the text ends"),
        ("cycle{}", "1:7: expected a proposition, `1`, `!` or `(`, found `}`"),
        ("a b; cycle{a}", "1:3: expected `;` after a letter, found `b`"),
        ("cycle{(a}", "1:9: expected `)` or an operator, found `}`"),
        ("cycle{a)}", "1:8: expected `;` or `}` after a letter, found `)`"),
        ("cycle{a} b", "1:10: expected nothing after the cycle, found `b`"),
        (
            "é; cycle{\"a}",
            "1:10: a name with this character needs double quotes on both sides: `\"a}`",
        ),
        ("cycle{a=1}", "1:8: a name with this character needs double quotes on both sides: `=`"),
    ] {
        let found = word(text, AlphabetKind::Propositions).unwrap_err();
        assert_eq!(found.to_string(), format!("word:{error}"));
    }
}

#[test]
fn marks_that_states_can_hold_split_no_state() -> Outcome {
    let random = &mut Generator::new(9);
    for _ in 0..200 {
        let model = Model { states: 12, propositions: 1, density: 1.2, sets: 1, accepting: 0.2 };
        let mut automaton = random.tabakov_vardi(&model)?;
        let mut buchi = Buchi { graph: automaton.graph.clone(), sets: 1 };
        buchi.saturate_marks(Transient::Unmarked, &budget())?;
        automaton.graph = buchi.graph;
        assert!(automaton.into_state_based(&budget())?.state_count() <= 12);
    }
    Ok(())
}
