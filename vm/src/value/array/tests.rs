//! Random operations on arrays and their copies, against a plain model.

#[path = "../../../../tests/random/mod.rs"]
mod random;

use super::*;
use random::Random;

#[derive(Clone, Default)]
struct Model {
    entries: Vec<(Key, String)>,
    next: Option<i64>,
    /// An index into the entries, or their number.
    cursor: usize,
}

impl Model {
    fn index(&self, key: &Key) -> Option<usize> {
        self.entries.iter().position(|(known, _)| known == key)
    }

    fn next_key(&self) -> Option<i64> {
        Some(self.next.unwrap_or(0)).filter(|&next| self.index(&Key::Int(next)).is_none())
    }

    fn insert(&mut self, key: Key, value: String) -> Option<String> {
        if let Some(index) = self.index(&key) {
            return Some(std::mem::replace(&mut self.entries[index].1, value));
        }
        if let Key::Int(int) = key {
            self.next = self.next.max(Some(int.saturating_add(1)));
        }
        self.entries.push((key, value));
        None
    }

    fn push(&mut self, value: String) -> bool {
        self.next_key().map(|key| self.insert(Key::Int(key), value)).is_some()
    }

    fn remove(&mut self, key: &Key) -> Option<String> {
        let index = self.index(key)?;
        self.cursor -= usize::from(index < self.cursor);
        Some(self.entries.remove(index).1)
    }

    fn pop(&mut self) -> Option<String> {
        let (key, value) = self.entries.pop()?;
        if let Key::Int(int) = key
            && self.next == int.checked_add(1)
        {
            self.next = Some(int);
        }
        self.cursor = 0;
        Some(value)
    }

    fn shift(&mut self) -> Option<String> {
        self.entries.first()?;
        let mut entries = std::mem::take(self).entries.into_iter();
        let first = entries.next();
        self.next = Some(0);
        for (key, value) in entries {
            _ = if let Key::Int(_) = key { self.push(value) } else { self.insert(key, value).is_none() };
        }
        first.map(|(_, value)| value)
    }
}

fn shown(value: &Value) -> String {
    format!("{value:?}")
}

/// Each seed has its own few kinds of key and value, so that arrays stay in each representation for a while.
struct Habits {
    keys: Vec<Key>,
    values: Vec<Value>,
    /// For `operate`, each as often as it should come.
    operations: Vec<usize>,
}

impl Habits {
    fn new(random: &mut Random) -> Habits {
        let (first, span) = (random.pick(&[0, 0, 1, 2, 3, -3, 65_530]), random.pick(&[3, 12, 40, 150]));
        let mut keys: Vec<Key> = (first..first + span).map(Key::Int).collect();
        keys.extend((0..random.pick(&[0, 0, 2, 40])).map(|number| Key::from(Str::from(format!("key {number}")))));
        keys.extend([i64::MAX - 1, i64::MAX, 1 << 32].map(Key::Int).into_iter().take(random.pick(&[0, 0, 0, 3])));
        let mut values = Vec::new();
        for _ in 0..=random.below(2) * random.below(3) {
            let kind = random.below(4);
            values.extend((0..9).map(|number| match kind {
                0 => Value::from(number),
                1 => Value::from(f64::from(number)),
                2 => Value::from(number % 2 == 0),
                _ => Value::from(format!("value {number}")),
            }));
        }
        let operations = (0..9).flat_map(|operation| vec![operation; random.below(if operation < 3 { 9 } else { 3 })]);
        Habits { keys, values, operations: operations.chain([0]).collect() }
    }
}

fn operate(operation: usize, (array, model): &mut (Array, Model), key: &Key, value: Value) {
    let text = shown(&value);
    match operation {
        0 => assert_eq!(array.push(value), model.push(text)),
        1 => assert_eq!(array.insert(key, value).as_ref().map(shown), model.insert(key.clone(), text)),
        2 => assert_eq!(array.remove(key).as_ref().map(shown), model.remove(key)),
        3 => assert_eq!(array.pop().as_ref().map(shown), model.pop()),
        4 => assert_eq!(array.shift().as_ref().map(shown), model.shift()),
        5 => {
            *array.entry(key) = value;
            model.insert(key.clone(), text);
        }
        6 => {
            array.set_cursor(array.position(key).unwrap_or(array.end()));
            model.cursor = model.index(key).unwrap_or(model.entries.len());
        }
        _ => array.reserve(text.len()),
    }
}

#[test]
fn arrays_behave_like_their_model() {
    let _turn = crate::heap::take_turn();
    for seed in random::seeds(0..300) {
        let random = &mut Random(seed);
        let habits = Habits::new(random);
        let mut pairs = vec![(Array::new(), Model::default()); 3];
        for step in 0..200 {
            let (key, chosen) = (random.pick(&habits.keys), random.below(3) * random.below(2));
            match random.pick(&habits.operations) {
                8 => pairs[random.below(3)] = pairs[chosen].clone(),
                operation => operate(operation, &mut pairs[chosen], &key, random.pick(&habits.values)),
            }
            for (array, model) in &pairs {
                let entries: Vec<_> = array.iter().map(|(key, value)| (key.to_key(), shown(&value))).collect();
                let current = array.next_position(array.cursor()).map(|position| array.key_at(position).to_key());
                let is_list = entries.iter().zip(0..).all(|((key, _), index)| *key == Key::Int(index));
                let context = format_args!("seed {seed}, step {step}");
                assert_eq!(entries, model.entries, "{context}");
                assert_eq!((array.len(), array.is_list()), (entries.len(), is_list), "{context}");
                assert_eq!(array.next_key(), model.next_key(), "{context}");
                assert_eq!(current.as_ref(), entries.get(model.cursor).map(|(key, _)| key), "{context}");
                let expected = model.index(&key).map(|index| entries[index].1.clone());
                assert_eq!(array.get(&key).as_ref().map(shown), expected, "{context}");
            }
        }
    }
}

#[test]
fn only_canonical_integers_are_integer_keys() {
    assert_eq!(canonical_int(b"-9223372036854775808"), Some(i64::MIN));
    assert_eq!(canonical_int(b"0"), Some(0));
    for text in ["", "-", "-0", "01", "1 ", "+1", "1.0", "9223372036854775808"] {
        assert_eq!(canonical_int(text.as_bytes()), None, "{text}");
    }
}
