//! The solvers against the checker, the checker against brute force, and the file formats.

use omega_parity::pgsolver::{read_game, read_solution, write_game, write_solution};
use omega_parity::{
    Budget, Flaw, Game, GameBuilder, Id, Method, Player, Solution, Source, StateId, Stop, solve,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

const METHODS: [Method; 4] = [Method::Auto, Method::Zielonka, Method::Tangles, Method::Promotion];

/// Edges are short, so that there are many small tangles. A few vertices are dead ends, and in
/// games too large for brute force some have many edges.
fn games(size: usize) -> impl Strategy<Value = Game> {
    let (few, many) = (vec(0..7usize, 2..4), vec(0..16usize, if size > 10 { 8..12 } else { 2..4 }));
    let steps = prop_oneof![1 => vec(0..7usize, 0..2), 20 => few, 4 => many];
    vec((0..size as u32, 0..2u32, steps), 1..size).prop_map(|vertices| {
        let (mut builder, count) = (GameBuilder::default(), vertices.len());
        for (at, (priority, owner, steps)) in vertices.into_iter().enumerate() {
            let next = |step| StateId::at((at + 4 * count + step + step / 4 - 4) % count);
            builder.vertex(priority, Player::of(owner), steps.into_iter().map(next)).unwrap();
        }
        builder.finish(StateId::at(count / 2)).unwrap()
    })
}

/// Whether the claimed winner wins every lasso that extends `path` and follows the strategy.
fn wins_all(game: &Game, claim: &Solution, path: &mut Vec<StateId>) -> bool {
    let winner = claim.winner(path[0]);
    claim.plays(game, path[path.len() - 1]).iter().all(|&next| {
        if let Some(at) = path.iter().position(|&seen| seen == next) {
            return Player::of(path[at..].iter().map(|&v| game.priority(v)).max().unwrap())
                == winner;
        }
        path.push(next);
        let wins = claim.winner(next) == winner && wins_all(game, claim, path);
        path.pop();
        wins
    })
}

fn read(text: &str) -> Result<Game, String> {
    read_game(&Source::new("g", text), &Budget::unlimited()).map_err(|error| error.to_string())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, ..Default::default() })]

    #[test]
    fn every_method_gives_winning_strategies(game in games(70)) {
        let budget = Budget::unlimited().with_allowance(1 << 26);
        for method in METHODS {
            prop_assert_eq!(solve(&game, method, &budget).unwrap().check(&game, &budget), Ok(()));
        }
    }

    #[test]
    fn the_checker_agrees_with_all_plays(game in games(8), at in 0..8usize, flip: bool) {
        let budget = Budget::unlimited();
        let right = solve(&game, Method::Auto, &budget).unwrap();
        let claim = Solution::new(game.vertices().map(|v| {
            let (winner, first) = (right.winner(v), Some(game.successors(v)[0]));
            match (v.index() == at % game.vertex_count(), flip) {
                (true, true) => (winner.opponent(), first),
                (true, false) => (winner, first),
                _ => (winner, right.strategy(v)),
            }
        }));
        let holds = game.vertices().all(|v| wins_all(&game, &claim, &mut vec![v]));
        prop_assert_eq!(claim.check(&game, &budget).is_ok(), holds);
    }

    #[test]
    fn files_read_back(game in games(10)) {
        let (budget, mut text, mut proof) = (Budget::unlimited(), Vec::new(), Vec::new());
        write_game(&game, |v| Some(format!("\"{v}\"; ü")), &mut text).unwrap();
        prop_assert_eq!(&read(str::from_utf8(&text).unwrap()).unwrap(), &game);
        let solution = solve(&game, Method::Auto, &budget).unwrap();
        write_solution(&game, &solution, &mut proof).unwrap();
        let source = Source::decode("s", &proof).unwrap();
        prop_assert_eq!(read_solution(&source, &game, &budget).unwrap(), solution);
    }
}

#[test]
fn vertices_keep_their_numbers_in_any_order() {
    let game = read("start 70;\r\n70 2 0\n 5 , 70 \"a;b\";\t5 1 1 5;").unwrap();
    let solution = solve(&game, Method::Auto, &Budget::unlimited()).unwrap();
    let mut text = Vec::new();
    write_solution(&game, &solution, &mut text).unwrap();
    assert_eq!(text, b"paritysol 70;\n5 1 5;\n70 0 70;\n");
    assert_eq!(game.number(game.start()), 70);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, message) in [
        ("", "g:1:1: expected a vertex, but the text ends"),
        ("0 1 0 0;\n0 1 0 0;", "g:2:1: vertex 0 is defined twice"),
        ("0 1 0 0, 1;", "g:1:10: vertex 1 is used here, but never defined"),
        ("0 1 2 0;", "g:1:5: a player is 0 or 1"),
        ("0 1 0;", "g:1:6: expected a successor, found `;`"),
        ("0 1 0 0 \"x;", "g:1:9: this label never ends"),
        ("0 4294967296 0 0;", "g:1:3: expected a priority below 4294967295, found `4294967296`"),
    ] {
        assert_eq!(read(text).unwrap_err(), message);
    }
}

#[test]
fn a_move_along_no_edge_is_refused_and_budgets_hold() {
    let game = read("0 1 0 1; 1 2 0 0;").unwrap();
    let claim = Solution::new([(Player::Even, Some(StateId::at(1))); 2]);
    assert_eq!(claim.check(&game, &Budget::unlimited()), Err(Flaw::NoMove(1)));
    assert_eq!(solve(&game, Method::Auto, &Budget::unlimited().with_allowance(1)), Err(Stop::Work));
}

/// A random game with `count` vertices, whose edges span at most `width`.
fn large(count: usize, priorities: usize, width: usize, is_bipartite: bool) -> Game {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut builder, step) = (GameBuilder::default(), 1 + usize::from(is_bipartite));
    let mut below = |bound| random.next_u32() as usize % bound;
    for at in 0..count {
        let (priority, owner) = (below(priorities), if is_bipartite { at } else { below(2) });
        let degree = 2 + below(2);
        let next =
            (0..degree).map(|_| (at + 1 + step * (count - width / 2 + below(width))) % count);
        builder.vertex(priority as u32, Player::of(owner as u32), next.map(StateId::at)).unwrap();
    }
    builder.finish(StateId::at(0)).unwrap()
}

#[test]
fn large_games_have_the_same_strategies_for_any_number_of_threads() {
    let few = (2..8).map(|priorities| large(20_000, priorities, 20_000, priorities % 2 == 0));
    let many = [(40_000, 40_000, false), (20_000, 40, true), (6_000, 40, true)];
    for game in few.chain(many.map(|(count, width, turns)| large(count, count, width, turns))) {
        let budgets = [1, 2].map(|threads| Budget::unlimited().with_threads(threads));
        let [one, two] =
            budgets.each_ref().map(|budget| solve(&game, Method::Auto, budget).unwrap());
        assert!(one == two);
        assert_eq!(one.check(&game, &budgets[0]), Ok(()));
    }
}

#[test]
fn a_second_reader_may_start_in_a_label_or_before_a_fault() {
    let game = large(30_000, 30_000, 30_000, false);
    for label in [None, Some(";\n1 1 1 1;\n".repeat(3))] {
        let mut text = Vec::new();
        write_game(&game, |_| label.clone(), &mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        let budget = Budget::unlimited().with_threads(2);
        assert!(read_game(&Source::new("g", &text), &budget).unwrap() == game);
        let faulty = format!("{text}30000 0 0 x;");
        let fault = read_game(&Source::new("g", &faulty), &budget).unwrap_err().to_string();
        let line = text.lines().count() + 1;
        assert_eq!(fault, format!("g:{line}:11: expected a successor, found `x;`"));
    }
}

#[test]
fn numbers_of_every_length_are_read_and_the_header_reserves_nothing() {
    for priority in (0..32).map(|shift| (u32::MAX - 1) >> shift) {
        let game = read(&format!("parity 4000000000; 0 {priority} 0 0 \"a label\";")).unwrap();
        assert_eq!(game.priority(game.start()), priority);
    }
}
