//! A system before type checking, as the parser or a program builds it.

use std::ops::Range;
use std::sync::Arc;

use num_bigint::BigInt;
use omega_core::{Budget, ReadError, Source};

use crate::{Fixpoint, Pbes};

pub(super) type Span = Range<usize>;

/// An expression or a formula of one [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr(pub(super) usize);

/// A sort of one [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortExpr(pub(super) usize);

/// An operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    /// `=>`
    Implies,
    /// `||`
    Or,
    /// `&&`
    And,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
    /// `in`
    In,
    /// `|>`
    Cons,
    /// `<|`
    Snoc,
    /// `++`
    Concat,
    /// `+`
    Plus,
    /// `-`
    Minus,
    /// `/`
    Divide,
    /// `div`
    Div,
    /// `mod`
    Mod,
    /// `*`
    Times,
    /// `.`
    At,
}

impl Infix {
    /// The text and the precedence. Higher binds tighter.
    pub(super) fn syntax(self) -> (&'static str, u8) {
        match self {
            Self::Implies => ("=>", 2),
            Self::Or => ("||", 3),
            Self::And => ("&&", 4),
            Self::Equal => ("==", 5),
            Self::Unequal => ("!=", 5),
            Self::Less => ("<", 6),
            Self::AtMost => ("<=", 6),
            Self::AtLeast => (">=", 6),
            Self::Greater => (">", 6),
            Self::In => ("in", 6),
            Self::Cons => ("|>", 7),
            Self::Snoc => ("<|", 8),
            Self::Concat => ("++", 9),
            Self::Plus => ("+", 10),
            Self::Minus => ("-", 10),
            Self::Divide => ("/", 11),
            Self::Div => ("div", 11),
            Self::Mod => ("mod", 11),
            Self::Times => ("*", 12),
            Self::At => (".", 13),
        }
    }
}

/// An operator before its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// `!`
    Not,
    /// `-`
    Minus,
    /// `#`
    Size,
    /// `val(…)`, which makes a formula of a Boolean expression.
    Val,
}

/// What binds variables in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    /// `forall`
    Forall,
    /// `exists`
    Exists,
    /// `lambda`
    Lambda,
    /// `{x: S | …}`: a set if the body is a `Bool`, and a bag if it is a `Nat`.
    Comprehension,
}

/// A sort that holds elements of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// `List`
    List,
    /// `Set`
    Set,
    /// `FSet`
    FiniteSet,
    /// `Bag`
    Bag,
    /// `FBag`
    FiniteBag,
}

/// One alternative of a structured sort.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constructor {
    /// Its name.
    pub name: Arc<str>,
    /// Its arguments, each perhaps with the name of a projection.
    pub fields: Vec<(Option<Arc<str>>, SortExpr)>,
    /// The name of the function that recognises it.
    pub recogniser: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

pub(super) type Declarations = Vec<(Name, SortExpr)>;

#[derive(Clone, Debug)]
pub(super) enum SortNode {
    Name(Arc<str>),
    Container(Container, SortExpr),
    Function(Vec<SortExpr>, SortExpr),
    /// With its text less the spaces: structures that are written alike are one sort.
    Struct(Vec<Constructor>, Option<String>),
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Name(Arc<str>),
    Number(BigInt),
    Prefix(Prefix, Expr),
    Infix(Infix, Expr, Expr),
    Apply(Expr, Vec<Expr>),
    Update([Expr; 3]),
    /// For a bag, elements and counts in turn.
    Literal(Container, Vec<Expr>),
    Binder(Binder, Declarations, Expr),
    /// What follows `whr`.
    Bindings(Vec<(Name, Expr)>),
    Where(Expr, Expr),
}

#[derive(Clone, Debug)]
pub(super) struct RuleBlock {
    pub variables: Declarations,
    /// Condition, left and right.
    pub rules: Vec<(Option<Expr>, Expr, Expr)>,
}

/// Builds a [`Pbes`] without text. Names are resolved, and sorts checked, by [`finish`](Self::finish).
/// It checks an [`Expr`] once for each use, as if the text repeated it.
///
/// ```
/// use pbes_liveness::{Budget, Builder, Fixpoint, Infix, Options, solve};
///
/// // mu X(n: Nat) = val(n == 3) || X(n + 1); init X(0);
/// let mut b = Builder::default();
/// let (nat, x, n) = (b.sort("Nat"), b.name("X"), b.name("n"));
/// let [zero, one, three] = [0, 1, 3].map(|number| b.number(number));
/// let (done, next) = (b.infix(n, Infix::Equal, three), b.infix(n, Infix::Plus, one));
/// let (again, init) = (b.apply(x, &[next]), b.apply(x, &[zero]));
/// let body = b.infix(done, Infix::Or, again);
/// b.equation(Fixpoint::Mu, "X", &[("n", nat)], body);
///
/// let budget = Budget::unlimited();
/// let pbes = b.finish(init, &budget)?;
/// assert!(solve(&pbes, &Options::default(), &budget)?.verdict());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub(super) nodes: Vec<(Node, Span)>,
    pub(super) sorts: Vec<(SortNode, Span)>,
    pub(super) sort_names: Vec<(Name, Option<SortExpr>)>,
    pub(super) constructors: Declarations,
    pub(super) maps: Declarations,
    pub(super) globals: Declarations,
    pub(super) blocks: Vec<RuleBlock>,
    pub(super) equations: Vec<(Fixpoint, Name, Declarations, Expr)>,
    pub(super) init: Option<Expr>,
}

fn unplaced(name: &str) -> Name {
    Name { text: name.into(), span: 0..0 }
}

fn declarations(variables: &[(&str, SortExpr)]) -> Declarations {
    variables.iter().map(|&(name, sort)| (unplaced(name), sort)).collect()
}

impl Builder {
    pub(super) fn push(&mut self, node: Node, span: Span) -> Expr {
        self.nodes.push((node, span));
        Expr(self.nodes.len() - 1)
    }

    pub(super) fn push_sort(&mut self, node: SortNode, span: Span) -> SortExpr {
        self.sorts.push((node, span));
        SortExpr(self.sorts.len() - 1)
    }

    /// `Bool`, `Pos`, `Nat`, `Int`, `Real`, or a declared sort.
    pub fn sort(&mut self, name: &str) -> SortExpr {
        self.push_sort(SortNode::Name(name.into()), 0..0)
    }

    /// `List(element)` and its like.
    pub fn container(&mut self, container: Container, element: SortExpr) -> SortExpr {
        self.push_sort(SortNode::Container(container, element), 0..0)
    }

    /// `A # B -> C`.
    pub fn function(&mut self, domain: &[SortExpr], result: SortExpr) -> SortExpr {
        if domain.is_empty() {
            return result;
        }
        self.push_sort(SortNode::Function(domain.to_vec(), result), 0..0)
    }

    /// `struct a | b(x: Nat)?is_b`.
    pub fn structure(&mut self, constructors: Vec<Constructor>) -> SortExpr {
        self.push_sort(SortNode::Struct(constructors, None), 0..0)
    }

    /// `sort name;` or `sort name = definition;`.
    pub fn declare_sort(&mut self, name: &str, definition: Option<SortExpr>) {
        self.sort_names.push((unplaced(name), definition));
    }

    /// `cons name: sort;`.
    pub fn declare_constructor(&mut self, name: &str, sort: SortExpr) {
        self.constructors.push((unplaced(name), sort));
    }

    /// `map name: sort;`.
    pub fn declare_map(&mut self, name: &str, sort: SortExpr) {
        self.maps.push((unplaced(name), sort));
    }

    /// `glob name: sort;`.
    pub fn declare_global(&mut self, name: &str, sort: SortExpr) {
        self.globals.push((unplaced(name), sort));
    }

    /// `var variables; eqn condition -> left = right;`.
    pub fn rule(
        &mut self,
        variables: &[(&str, SortExpr)],
        condition: Option<Expr>,
        left: Expr,
        right: Expr,
    ) {
        let rules = vec![(condition, left, right)];
        self.blocks.push(RuleBlock { variables: declarations(variables), rules });
    }

    /// Adds an equation inside those before it.
    pub fn equation(
        &mut self,
        fixpoint: Fixpoint,
        name: &str,
        parameters: &[(&str, SortExpr)],
        body: Expr,
    ) {
        self.equations.push((fixpoint, unplaced(name), declarations(parameters), body));
    }

    /// A variable, a function, a predicate variable, `true` or `false`.
    pub fn name(&mut self, name: &str) -> Expr {
        self.push(Node::Name(name.into()), 0..0)
    }

    /// An integer.
    pub fn number(&mut self, number: i128) -> Expr {
        self.push(Node::Number(number.into()), 0..0)
    }

    /// An operator before its operand.
    pub fn prefix(&mut self, operator: Prefix, operand: Expr) -> Expr {
        self.push(Node::Prefix(operator, operand), 0..0)
    }

    /// An operator between its operands.
    pub fn infix(&mut self, left: Expr, operator: Infix, right: Expr) -> Expr {
        self.push(Node::Infix(operator, left, right), 0..0)
    }

    /// `function(arguments)`, also for a predicate variable and for built-in functions like `if`.
    pub fn apply(&mut self, function: Expr, arguments: &[Expr]) -> Expr {
        if arguments.is_empty() {
            return function;
        }
        self.push(Node::Apply(function, arguments.to_vec()), 0..0)
    }

    /// `function[key -> value]`.
    pub fn update(&mut self, function: Expr, key: Expr, value: Expr) -> Expr {
        self.push(Node::Update([function, key, value]), 0..0)
    }

    /// `[elements]`.
    pub fn list(&mut self, elements: &[Expr]) -> Expr {
        self.push(Node::Literal(Container::List, elements.to_vec()), 0..0)
    }

    /// `{elements}`.
    pub fn set(&mut self, elements: &[Expr]) -> Expr {
        self.push(Node::Literal(Container::FiniteSet, elements.to_vec()), 0..0)
    }

    /// `{element: count, …}`.
    pub fn bag(&mut self, entries: &[[Expr; 2]]) -> Expr {
        self.push(Node::Literal(Container::FiniteBag, entries.concat()), 0..0)
    }

    /// `forall variables. body` and its like.
    pub fn bind(&mut self, binder: Binder, variables: &[(&str, SortExpr)], body: Expr) -> Expr {
        if variables.is_empty() {
            return body;
        }
        self.push(Node::Binder(binder, declarations(variables), body), 0..0)
    }

    /// Checks the system, whose question is the instance `init`. A fault has a cause, but no place.
    pub fn finish(mut self, init: Expr, budget: &Budget) -> Result<Pbes, ReadError> {
        self.init = Some(init);
        super::check(&self, &Source::new("<builder>", ""), budget)
    }
}
