//! What Spoor can be compared with.

use crate::Result;
use crate::comparison::Comparison;
use crate::engine::{Engine, Jit};
use crate::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Spoor as it comes, against whichever of PHP's JITs is faster on each program.
    Best,
    /// Both engines with the same kind of JIT, or both with none.
    Alike(Jit),
    /// Spoor as it comes, against its own interpreter.
    Own,
}

impl Mode {
    const ALL: [Self; 5] =
        [Self::Best, Self::Alike(Jit::Off), Self::Alike(Jit::Tracing), Self::Alike(Jit::Function), Self::Own];

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|mode| mode.name() == name);
        let names = Self::ALL.map(Self::name).join(", ");
        found.ok_or_else(|| format!("unknown mode '{name}': the modes are {names}").into())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Best => "best",
            Self::Alike(jit) => jit.name(),
            Self::Own => "own",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Best => "Spoor against the better of PHP's two JITs",
            Self::Alike(Jit::Off) => "Spoor's interpreter against PHP's",
            Self::Alike(Jit::Tracing) => "Spoor's tracing JIT against PHP's",
            Self::Alike(Jit::Function) => "Spoor's function JIT against PHP's",
            Self::Own => "Spoor against its own interpreter",
        }
    }

    /// What the tables call the other side.
    pub fn rival(self) -> &'static str {
        if self == Self::Own { "no JIT" } else { "PHP" }
    }

    pub fn comparison(self, Options { spoor, php, runs, .. }: &Options) -> Result<Comparison> {
        let referee = || Some(Engine::plain("PHP's interpreter", php));
        let (spoor, rivals, referee) = match self {
            Self::Best => {
                let rivals = vec![Engine::php(php, Jit::Tracing)?, Engine::php(php, Jit::Function)?];
                (Engine::plain("Spoor", spoor), rivals, referee())
            }
            Self::Alike(Jit::Off) => (Engine::spoor(spoor, Jit::Off), vec![Engine::php(php, Jit::Off)?], None),
            Self::Alike(jit) => (Engine::spoor(spoor, jit), vec![Engine::php(php, jit)?], referee()),
            Self::Own => (Engine::plain("Spoor", spoor), vec![Engine::spoor(spoor, Jit::Off)], None),
        };
        Ok(Comparison { spoor, rivals, referee, runs: *runs })
    }
}
