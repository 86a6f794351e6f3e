//! The generators that wait at a `yield from` for the one that runs. They are off the stack, but back traces show them.

use super::saved::FrameCopy;
use super::{Generator, State};
use crate::bytecode::Opcode;
use crate::interp::frame::{Link, TO_HOST};
use crate::interp::{Activation, Field, Ip};
use crate::{FunctionFlags, Object};

/// It is for looking at only, while no PHP code runs.
pub(crate) struct WaitingCall {
    frame: FrameCopy,
    ip: Ip,
}

impl WaitingCall {
    pub fn activation(&self) -> Activation<'_> {
        Activation::at(self.frame.frame(), self.ip)
    }
}

impl Generator {
    fn waiting_call(&self) -> Option<WaitingCall> {
        let (ip, arguments) = (self.ip.get(), self.arguments);
        let link = Link { caller: None, caller_ip: ip, return_to: TO_HOST, arguments };
        (self.state.get() == State::Suspended).then(|| WaitingCall { frame: self.saved.with_link(link), ip })
    }
}

impl Activation<'_> {
    /// The generators between this frame and the caller that has resumed the outermost of them, innermost first.
    pub(crate) fn delegators(self) -> Vec<WaitingCall> {
        let link = self.frame().link();
        let Some(caller) = link.caller.filter(|_| self.function().is(FunctionFlags::GENERATOR)) else {
            return Vec::new();
        };
        let resumed = match link.caller_ip.opcode {
            _ if caller.code().is_none() => caller.this(),
            Opcode::Iterate(_) | Opcode::IterateKey => caller.get(link.caller_ip.slot(Field::A)).into_object(),
            _ => None,
        };
        let chain = std::iter::successors(resumed, |outer: &Object| Generator::of(outer)?.inner());
        let mut calls: Vec<_> = chain.map_while(|outer| Generator::of(&outer)?.waiting_call()).collect();
        calls.reverse();
        calls
    }
}
