//! Machine code with gaps for whatever depends on distances, which are filled once all of it is there.
//!
//! A jump takes its short form if that would reach even were all others long. That finds nearly all with no iteration.

use dynasmrt::SimpleAssembler;
use foldhash::HashMap;

use super::anatomy::{Emitted, Mark};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub(super) u32);

/// How a CPU fills the gaps. A link is an instruction that refers to a label, and its form is the CPU's to number.
pub trait Linker {
    /// An instruction that traps, and that ends the disassembly.
    const END: &'static [u8];

    /// The bytes of a link whose label is at most this far from its start.
    fn size(form: u32, reach: u32) -> u32;

    fn link(bytes: &mut Vec<u8>, form: u32, size: u32, distance: i32);

    /// With instructions that do nothing.
    fn pad(bytes: &mut Vec<u8>, count: u32);
}

#[derive(Clone, Copy)]
pub enum Target {
    Label(Label),
    /// So far from the end of the arena.
    Outside(i32),
}

#[derive(Clone, Copy)]
pub enum Gap {
    Label(Label),
    Link {
        form: u32,
        target: Label,
    },
    Align(u32),
    /// Four bytes that start so many before here are to say how far the target is from here.
    Distance {
        back: u8,
        target: Target,
    },
    /// Four bytes, for how far one label is from another.
    Offset {
        from: Label,
        to: Label,
    },
    Mark(Mark),
}

pub struct Code {
    pub bytes: SimpleAssembler,
    /// In order, with their offsets among the bytes.
    gaps: Vec<(u32, Gap)>,
    labels: u32,
    /// Constants that are read from after the code.
    pool: HashMap<i64, Label>,
}

impl Code {
    /// The first labels are the caller's to number.
    pub fn new(instructions: usize, labels: u32) -> Code {
        let bytes = SimpleAssembler { ops: Vec::with_capacity(8 * instructions) };
        Code { bytes, gaps: Vec::with_capacity(instructions + labels as usize), labels, pool: HashMap::default() }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    #[inline]
    pub fn leave(&mut self, gap: Gap) {
        self.gaps.push((self.bytes.ops.len() as u32, gap));
    }

    pub fn pooled(&mut self, bits: i64) -> Label {
        let next = Label(self.labels);
        let label = *self.pool.entry(bits).or_insert(next);
        self.labels += u32::from(label == next);
        label
    }

    /// Adds the constants, and fills the gaps. The entry is at an offset before any.
    pub fn finish<Cpu: Linker>(mut self, entry: usize) -> Emitted {
        self.leave(Gap::Align(8));
        let mut pool: Vec<(i64, Label)> = self.pool.drain().collect();
        pool.sort_unstable_by_key(|&(_, label)| label.0);
        for (bits, label) in pool {
            self.leave(Gap::Label(label));
            self.bytes.ops.extend(bits.to_le_bytes());
        }
        let (far_labels, mut sizes) = self.measure(|_, _, gap| match gap {
            Gap::Link { form, .. } => Cpu::size(form, u32::MAX),
            Gap::Align(bytes) => bytes,
            _ => 0,
        });
        let mut growth = 0;
        for (&(offset, gap), size) in self.gaps.iter().zip(&mut sizes) {
            let start = offset + growth;
            growth += *size;
            if let Gap::Link { form, target } = gap {
                *size = Cpu::size(form, far_labels[target.0 as usize].abs_diff(start));
            }
        }
        let (labels, sizes) = self.measure(|index, start, gap| match gap {
            Gap::Align(bytes) => start.next_multiple_of(bytes) - start,
            _ => sizes[index],
        });
        self.fill::<Cpu>(&labels, &sizes, entry)
    }

    /// The offsets of the labels and the sizes of the gaps, given that of each link and alignment by its index and start.
    #[inline]
    fn measure(&self, size: impl Fn(usize, u32, Gap) -> u32) -> (Vec<u32>, Vec<u32>) {
        let (mut labels, mut growth) = (vec![0; self.labels as usize], 0);
        let measure = |(index, &(offset, gap)): (usize, &(u32, Gap))| {
            if let Gap::Label(label) = gap {
                labels[label.0 as usize] = offset + growth;
            }
            let size = if let Gap::Offset { .. } = gap { 4 } else { size(index, offset + growth, gap) };
            growth += size;
            size
        };
        let sizes = self.gaps.iter().enumerate().map(measure).collect();
        (labels, sizes)
    }

    fn fill<Cpu: Linker>(&self, labels: &[u32], sizes: &[u32], entry: usize) -> Emitted {
        let (bytes, mut copied) = (&self.bytes.ops, 0);
        let mut code = Vec::with_capacity(bytes.len() + sizes.iter().sum::<u32>() as usize);
        let (mut relocations, mut marks) = (Vec::new(), Vec::new());
        for (&(offset, gap), &size) in self.gaps.iter().zip(sizes).filter(|((_, gap), _)| !matches!(gap, Gap::Label(_)))
        {
            code.extend_from_slice(&bytes[std::mem::replace(&mut copied, offset as usize)..offset as usize]);
            let (here, at) = (code.len() as u32, |label: Label| labels[label.0 as usize] as i32);
            match gap {
                Gap::Label(_) => {}
                Gap::Link { form, target } => Cpu::link(&mut code, form, size, at(target) - here as i32),
                Gap::Align(_) => Cpu::pad(&mut code, size),
                Gap::Distance { back, target } => {
                    let field = here - u32::from(back);
                    let target = match target {
                        Target::Label(label) => at(label),
                        Target::Outside(offset) => {
                            relocations.push(field);
                            offset
                        }
                    };
                    code[field as usize..][..4].copy_from_slice(&target.wrapping_sub(here as i32).to_le_bytes());
                }
                Gap::Offset { from, to } => code.extend((at(to) - at(from)).to_le_bytes()),
                Gap::Mark(mark) => marks.push((here, mark)),
            }
        }
        code.extend_from_slice(&bytes[copied..]);
        Emitted { code, entry, relocations, marks }
    }
}
