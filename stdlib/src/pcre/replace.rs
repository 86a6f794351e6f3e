//! Replacing matches.

use spoor_vm::prelude::*;

use super::pattern::Pattern;
use super::scan::Scan;

#[derive(Clone, Copy)]
enum Replacement<'a> {
    /// A string, or one for each pattern.
    Text(&'a Value),
    /// With the flags for its argument.
    Callback(&'a Callable, i64),
}

struct Replacer {
    /// For each pattern in each subject. A negative one becomes too large to matter.
    limit: u64,
    count: i64,
    /// Whether a subject without a match is left out.
    filters: bool,
}

impl Replacer {
    fn new(limit: i64) -> Replacer {
        Replacer { limit: limit as u64, count: 0, filters: false }
    }

    /// Null, or an array without the subject, where there is an error.
    fn in_subjects(
        &mut self,
        vm: &mut Vm,
        patterns: &Value,
        replacement: Replacement<'_>,
        subjects: &Value,
    ) -> Result<Value> {
        if matches!(replacement, Replacement::Text(text) if text.as_array().is_some()) && patterns.as_array().is_none()
        {
            let condition = "when argument #2 ($replacement) is an array";
            return argument_error!(vm, TypeError, 1, "must be of type array {condition}, string given");
        }
        let mut replace = |subject: &Value| {
            let (subject, before) = (vm.to_string(subject)?, self.count);
            Ok(self.in_subject(vm, patterns, replacement, subject)?.filter(|_| !self.filters || self.count > before))
        };
        let Some(subjects) = subjects.as_array() else { return replace(subjects).map(Value::from) };
        let mut results = Array::with_capacity(subjects.len());
        for (key, subject) in subjects.iter() {
            if let Some(result) = replace(&subject)? {
                results.insert_new(key, result.into());
            }
        }
        Ok(results.into())
    }

    fn in_subject(
        &mut self,
        vm: &mut Vm,
        patterns: &Value,
        replacement: Replacement<'_>,
        mut subject: Str,
    ) -> Result<Option<Str>> {
        let Some(patterns) = patterns.as_array() else { return self.apply(vm, patterns, replacement, &subject) };
        let mut texts = match replacement {
            Replacement::Text(texts) => texts.as_array().map(Array::values),
            Replacement::Callback(..) => None,
        };
        for pattern in patterns.values() {
            let text = texts.as_mut().map(|texts| Value::from(texts.next()));
            match self.apply(vm, &pattern, text.as_ref().map_or(replacement, Replacement::Text), &subject)? {
                Some(result) => subject = result,
                None => return Ok(None),
            }
        }
        Ok(Some(subject))
    }

    fn apply(
        &mut self,
        vm: &mut Vm,
        pattern: &Value,
        replacement: Replacement<'_>,
        subject: &Str,
    ) -> Result<Option<Str>> {
        let pattern = vm.to_string(pattern)?;
        let template = if let Replacement::Text(text) = replacement { vm.to_string(text)? } else { Str::default() };
        let Some(pattern) = Pattern::get(vm, &pattern)? else { return Ok(None) };
        let (mut scan, mut result, mut position) = (Scan::new(&pattern, subject, 0), None, 0);
        for _ in 0..self.limit {
            let Some([start, end]) = scan.advance() else { break };
            let result = result.get_or_insert_with(|| Str::with_capacity(subject.len() + template.len()));
            result.append(&subject[position..start]);
            match replacement {
                Replacement::Text(_) => expand(&template, &scan, result),
                Replacement::Callback(callback, flags) => {
                    let text = vm.call_taking(callback, [scan.groups(flags).into()])?;
                    result.append(&vm.to_string(&text)?);
                }
            }
            vm.reserve(0)?;
            (position, self.count) = (end, self.count + 1);
        }
        if let Some(result) = &mut result {
            result.append(&subject[position..]);
        }
        Ok(scan.succeeded(vm).then(|| result.unwrap_or_else(|| subject.clone())))
    }

    fn report_count(&self, vm: &mut Vm, count: Option<&Reference>) -> Result {
        count.map_or(Ok(()), |count| vm.assign_argument(count, self.count))
    }
}

/// Appends a template with its `\1`, `$1` and `${1}` filled in.
#[inline]
fn expand(mut template: &[u8], scan: &Scan<'_>, result: &mut Str) {
    while let Some(special) = template.iter().position(|byte| matches!(byte, b'\\' | b'$')) {
        result.append(&template[..special]);
        template = &template[special..];
        if let Some((group, rest)) = group_reference(template) {
            result.append(scan.bytes(scan.span(group)));
            template = rest;
        } else {
            let escape = usize::from(matches!(template, [b'\\', b'\\' | b'$', ..]));
            result.push(template[escape]);
            template = &template[escape + 1..];
        }
    }
    result.append(template);
}

fn group_reference(template: &[u8]) -> Option<(usize, &[u8])> {
    let is_braced = matches!(template, [b'$', b'{', ..]);
    let (group, rest) = match &template[1 + usize::from(is_braced)..] {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] => ((tens - b'0') * 10 + (ones - b'0'), rest),
        [ones @ b'0'..=b'9', rest @ ..] => (ones - b'0', rest),
        _ => return None,
    };
    Some((group.into(), if is_braced { rest.strip_prefix(b"}")? } else { rest }))
}

macro_rules! replace_by_text {
    ($name:ident, filters: $filters:literal) => {
        #[builtin(leaf, returns = "array|string|null")]
        fn $name(
            vm: &mut Vm,
            #[php("array|string")] pattern: &Value,
            #[php("array|string")] replacement: &Value,
            #[php("array|string")] subject: &Value,
            #[default(-1)] limit: i64,
            count: Option<&Reference>,
        ) -> Result<Value> {
            if count.is_some() {
                vm.unless_speculating()?;
            }
            let mut replacer = Replacer { filters: $filters, ..Replacer::new(limit) };
            let result = replacer.in_subjects(vm, pattern, Replacement::Text(replacement), subject)?;
            replacer.report_count(vm, count).map(|()| result)
        }
    };
}

replace_by_text!(preg_replace, filters: false);
replace_by_text!(preg_filter, filters: true);

#[builtin(returns = "array|string|null")]
fn preg_replace_callback(
    vm: &mut Vm,
    #[php("array|string")] pattern: &Value,
    callback: &Callable,
    #[php("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Reference>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let mut replacer = Replacer::new(limit);
    let result = replacer.in_subjects(vm, pattern, Replacement::Callback(callback, flags), subject)?;
    replacer.report_count(vm, count).map(|()| result)
}

#[builtin(returns = "array|string|null")]
fn preg_replace_callback_array(
    vm: &mut Vm,
    pattern: &Array,
    #[php("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Reference>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let (mut replacer, mut result) = (Replacer::new(limit), subject.clone());
    for (pattern, callback) in pattern.iter() {
        if let KeyRef::Int(_) = pattern {
            return argument_error!(vm, TypeError, 1, "must contain only string patterns as keys");
        }
        let Ok(callback) = vm.resolve_callback(&callback)? else {
            return argument_error!(vm, TypeError, 1, "must contain only valid callbacks");
        };
        result = replacer.in_subjects(vm, &pattern.into(), Replacement::Callback(&callback, flags), &result)?;
        if result.is_null() {
            return Ok(result);
        }
    }
    replacer.report_count(vm, count).map(|()| result)
}
