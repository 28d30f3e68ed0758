// What every random program may use. rustc and tilec both read it.
#[derive(Copy, Clone, PartialEq, PartialOrd)]
struct Pair {
    a: i32,
    b: u8,
    c: (i64, bool),
}

#[derive(Copy, Clone, PartialEq, PartialOrd)]
enum Step {
    Stop,
    Go(i32),
    Turn { by: u16, then: Option<i8> },
}

#[derive(Copy, Clone, PartialEq, PartialOrd)]
enum Level {
    Low = -3,
    Middle,
    High = 200,
}

const fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ value ^ (hash >> 29)) * 0x9e37_79b9_7f4a_7c15 + 1
}

trait Score {
    const BONUS: i64;
    fn score(&self) -> i64;
    fn total(&self, times: i64) -> i64 {
        self.score() * times + Self::BONUS
    }
}

impl Score for Pair {
    const BONUS: i64 = 7;
    fn score(&self) -> i64 {
        if self.c.1 {
            return self.c.0 - self.a as i64;
        }
        self.c.0 * 3 + self.a as i64 + self.b as i64
    }
}

impl Score for Step {
    const BONUS: i64 = -9;
    fn score(&self) -> i64 {
        match self {
            Step::Stop => 1,
            Step::Go(by) => *by as i64,
            Step::Turn { by, then: Some(then) } => *by as i64 * 256 + *then as i64,
            Step::Turn { by, .. } => -(*by as i64),
        }
    }
    fn total(&self, times: i64) -> i64 {
        self.score() ^ times
    }
}

impl Pair {
    fn bump(&mut self, by: i32) -> i32 {
        self.b += 1;
        if by & 1 == 0 {
            return self.a;
        }
        self.a += by;
        self.c.1 = !self.c.1;
        by
    }
}

impl Step {
    fn bump(&mut self, amount: i32) -> i32 {
        match self {
            Step::Stop => *self = Step::Go(amount),
            Step::Go(by) => *by ^= amount,
            Step::Turn { by, then } => {
                *by += 1;
                *then = if amount > 0 { Some(amount as i8) } else { None };
            }
        }
        self.score() as i32
    }
}

fn best<A: Score, B: Score>(a: A, b: &B) -> i64 {
    a.total(2).max(b.total(3))
}

fn apply<T, U>(value: T, f: impl Fn(T) -> U) -> U {
    f(value)
}

fn repeat<T: Copy, F: FnMut(T) -> T>(times: u8, mut value: T, mut f: F) -> T {
    for _ in 0..times & 3 {
        value = f(value);
    }
    value
}

fn swap<T: Copy>(a: &mut T, b: &mut T) {
    (*a, *b) = (*b, *a);
}
