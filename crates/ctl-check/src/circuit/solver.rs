//! Runs a circuit on 64 inputs at once, and so enumerates the solutions of a condition.
//!
//! Simulation has three values: each wire knows in which lanes it may be true, and in which it may
//! be false. Six free bits at a time are spread over the lanes, while the later ones are unknown.

use omega_core::hash::HashMap;
use omega_core::label::WITHIN_WORD;
use omega_core::set;

use super::{Circuit, Gate, Leaf, Wire};

/// How many free bits one run covers.
pub(super) const CHUNK: usize = WITHIN_WORD.len();

/// Transposes a matrix of bits. Source: Warren, "Hacker's Delight", section 7-3.
fn transpose(matrix: &mut [u64; 64]) {
    #[inline(always)]
    fn exchange<const HALF: usize>(matrix: &mut [u64; 64], low: u64) {
        for block in matrix.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = block.split_at_mut(HALF);
            for (a, b) in upper.iter_mut().zip(lower) {
                let differ = (*a >> HALF ^ *b) & low;
                *a ^= differ << HALF;
                *b ^= differ;
            }
        }
    }
    exchange::<32>(matrix, !WITHIN_WORD[5]);
    exchange::<16>(matrix, !WITHIN_WORD[4]);
    exchange::<8>(matrix, !WITHIN_WORD[3]);
    exchange::<4>(matrix, !WITHIN_WORD[2]);
    exchange::<2>(matrix, !WITHIN_WORD[1]);
    exchange::<1>(matrix, !WITHIN_WORD[0]);
}

fn everywhere(value: bool) -> u64 {
    0u64.wrapping_sub(value.into())
}

/// A flat program with known inputs, free inputs, a condition and outputs.
pub(crate) struct Solver {
    /// For each wire, the lanes in which it may be true: the constants, the inputs, then the gates.
    lanes: Vec<u64>,
    gates: Vec<[u32; 3]>,
    known: usize,
    free: usize,
    condition: usize,
    outputs: Vec<usize>,
    /// For each chunk of free bits down to the current one, the lanes that are still to be tried.
    open: Vec<u64>,
    is_fresh: bool,
}

impl Solver {
    /// Free leaves that nothing reads are dropped. Leaves that are neither known nor free are false.
    pub fn new(
        circuit: &Circuit,
        known: &[Leaf],
        free: &[Leaf],
        condition: Wire,
        outputs: &[Wire],
    ) -> Self {
        let cone = circuit.cone(outputs.iter().copied().chain([condition]));
        let mut inputs: HashMap<Leaf, usize> = HashMap::default();
        for &gate in &cone {
            if let Gate::Leaf(leaf) = circuit.gate(gate) {
                inputs.insert(leaf, 0);
            }
        }
        let free: Vec<_> = free.iter().filter(|leaf| inputs.contains_key(*leaf)).collect();
        inputs.extend(known.iter().chain(free.iter().copied()).copied().zip(1..));
        let first = 1 + known.len() + free.len();
        let (mut slots, mut gates) = (HashMap::<usize, usize>::default(), Vec::new());
        let slot = |slots: &HashMap<usize, usize>, wire: Wire| {
            2 * slots[&wire.gate()] + usize::from(wire.is_negated())
        };
        for gate in cone {
            let own = match circuit.gate(gate) {
                Gate::False => 0,
                Gate::Leaf(leaf) => inputs[&leaf],
                Gate::Mux(operands) => {
                    gates.push(operands.map(|wire| slot(&slots, wire) as u32));
                    first + gates.len() - 1
                }
            };
            slots.insert(gate, own);
        }
        Self {
            lanes: [0, u64::MAX].repeat(first + gates.len()),
            gates,
            known: known.len(),
            free: free.len(),
            condition: slot(&slots, condition),
            outputs: outputs.iter().map(|&wire| slot(&slots, wire)).collect(),
            open: Vec::new(),
            is_fresh: false,
        }
    }

    pub fn free_bits(&self) -> usize {
        self.free
    }

    /// The work of one run.
    pub fn cost(&self) -> usize {
        32 + self.lanes.len() / 3
    }

    fn set(&mut self, input: usize, lanes: u64) {
        self.lanes[2 * input + 2] = lanes;
        self.lanes[2 * input + 3] = !lanes;
    }

    #[inline(always)]
    fn run(&mut self, is_exact: bool) {
        let (first, lanes) = (1 + self.known + self.free, &mut self.lanes[..]);
        for (at, gate) in self.gates.iter().enumerate() {
            let at = first + at;
            let (condition, then, otherwise) =
                (gate[0] as usize, gate[1] as usize, gate[2] as usize);
            let yes = lanes[condition];
            let no = if is_exact { !yes } else { lanes[condition ^ 1] };
            let high = yes & lanes[then] | no & lanes[otherwise];
            let low =
                if is_exact { !high } else { yes & lanes[then ^ 1] | no & lanes[otherwise ^ 1] };
            (lanes[2 * at + 1], lanes[2 * at]) = (low, high);
        }
    }

    /// Begins an enumeration. `known` tells the value of each known input.
    pub fn start(&mut self, known: impl Fn(usize) -> bool) {
        (0..self.known).for_each(|input| self.set(input, everywhere(known(input))));
        self.open.clear();
        self.is_fresh = true;
    }

    /// Makes one run of the enumeration, and gives the lanes that hold a solution, or `None` at the end.
    ///
    /// A solution may leave free bits open that no output depends on.
    pub fn advance(&mut self) -> Option<u64> {
        if !std::mem::take(&mut self.is_fresh) {
            while self.open.pop_if(|lanes| *lanes == 0).is_some() {}
            let lanes = self.open.last_mut()?;
            let lane = lanes.trailing_zeros();
            *lanes &= *lanes - 1;
            let first = self.known + CHUNK * (self.open.len() - 1);
            (0..CHUNK).for_each(|bit| self.set(first + bit, everywhere(lane >> bit & 1 != 0)));
        }
        let (first, end) = (self.known + CHUNK * self.open.len(), self.known + self.free);
        let spread = CHUNK.min(end - first);
        (0..spread).for_each(|bit| self.set(first + bit, WITHIN_WORD[bit]));
        self.lanes[2 * (first + spread) + 2..2 * end + 2].fill(u64::MAX);
        self.run(first + spread == end);
        let possible = self.lanes[self.condition] & u64::MAX >> (64 - (1 << spread));
        let unknown = |slot: usize| self.lanes[slot] & self.lanes[slot ^ 1];
        let undecided =
            self.outputs.iter().fold(unknown(self.condition), |lanes, &slot| lanes | unknown(slot));
        self.open.push(possible & undecided);
        Some(possible & !undecided)
    }

    /// How many rows [`solve_all`](Self::solve_all) takes at once. There are at most [`CHUNK`] free bits.
    pub fn batch(&self) -> usize {
        64 >> self.free
    }

    /// Solves for `count` rows of known inputs in one run. Each row gets `2^free` adjacent lanes.
    pub fn solve_all<'a>(&mut self, count: usize, row: impl Fn(usize) -> &'a [u64]) -> u64 {
        if count == 1 {
            let row = row(0);
            self.start(|input| set::contains(row, input));
        } else {
            for word in 0..set::words_for(self.known) {
                let mut matrix = [0; 64];
                let groups = matrix.chunks_mut(1 << self.free).take(count).enumerate();
                groups.for_each(|(at, lanes)| lanes.fill(row(at)[word]));
                transpose(&mut matrix);
                (64 * word..self.known)
                    .zip(matrix)
                    .for_each(|(input, lanes)| self.set(input, lanes));
            }
        }
        (0..self.free).for_each(|bit| self.set(self.known + bit, WITHIN_WORD[bit]));
        self.run(true);
        self.lanes[self.condition] & u64::MAX >> (64 - (count << self.free))
    }

    /// The lanes in which an output is true.
    pub fn output(&self, output: usize) -> u64 {
        self.lanes[self.outputs[output]]
    }

    /// Writes the outputs of each of `lanes` as words, to the row of `rows` with the lane's number.
    pub fn read(&self, lanes: u64, rows: &mut Vec<u64>) {
        let width = set::words_for(self.outputs.len());
        rows.resize(64 * width, 0);
        for (word, slots) in self.outputs.chunks(64).enumerate() {
            if lanes.count_ones() as usize * slots.len() < 160 {
                for lane in set::ones(lanes) {
                    let bits = slots.iter().rev().map(|&slot| self.lanes[slot] >> lane & 1);
                    rows[lane * width + word] = bits.fold(0, |row, bit| row << 1 | bit);
                }
            } else {
                let mut matrix = [0; 64];
                matrix.iter_mut().zip(slots).for_each(|(row, &slot)| *row = self.lanes[slot]);
                transpose(&mut matrix);
                set::ones(lanes).for_each(|lane| rows[lane * width + word] = matrix[lane]);
            }
        }
    }

    /// The lane of the first solution.
    pub fn first(
        &mut self,
        known: impl Fn(usize) -> bool,
        budget: &omega_core::Budget,
    ) -> Result<Option<usize>, omega_core::Stop> {
        self.start(known);
        while let Some(lanes) = self.advance() {
            budget.spend(self.cost())?;
            if lanes != 0 {
                return Ok(set::ones(lanes).next());
            }
        }
        Ok(None)
    }
}
