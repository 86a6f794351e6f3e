//! Random operations on arrays and their copies, against a plain model.

use super::*;

#[derive(Clone, Default)]
struct Model {
    entries: Vec<(Key, String)>,
    next: Option<i64>,
}

impl Model {
    fn insert(&mut self, key: Key, value: &Value) {
        if let Key::Int(int) = key {
            self.next = self.next.max(Some(int + 1));
        }
        match self.entries.iter_mut().find(|(known, _)| *known == key) {
            Some(entry) => entry.1 = format!("{value:?}"),
            None => self.entries.push((key, format!("{value:?}"))),
        }
    }

    fn pop(&mut self) {
        if let Some((Key::Int(int), _)) = self.entries.pop()
            && self.next == Some(int + 1)
        {
            self.next = Some(int);
        }
    }
}

#[test]
fn arrays_behave_like_their_model() {
    let _turn = crate::heap::take_turn();
    let mut state = 1u64;
    let mut random = |bound: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 33) % bound) as i64
    };
    for round in 0..600 {
        let mut pairs = vec![(Array::new(), Model::default()); 3];
        for _ in 0..120 {
            let value = match random(1 + round % 4) {
                0 => Value::from(random(100)),
                1 => Value::from(random(100) as f64),
                2 => Value::from(random(2) == 0),
                _ => Value::from(format!("value {}", random(100))),
            };
            let key = match random(if round % 3 == 0 { 4 } else { 3 }) {
                3 => Key::from(Str::from(format!("key {}", random(12)))),
                _ => Key::Int(random(2 + round % 23) - (round % 5 == 0) as i64),
            };
            let chosen = random(3) as usize;
            let (array, model) = &mut pairs[chosen];
            match random(10) {
                0..=2 => {
                    model.insert(Key::Int(model.next.unwrap_or(0)), &value);
                    array.push(value);
                }
                3..=5 => {
                    model.insert(key.clone(), &value);
                    array.insert(&key, value);
                }
                6 | 7 => {
                    model.entries.retain(|(known, _)| *known != key);
                    array.remove(&key);
                }
                8 => {
                    model.pop();
                    array.pop();
                }
                _ => pairs[chosen] = pairs[random(3) as usize].clone(),
            }
            for (array, model) in &pairs {
                let entries: Vec<_> = array.iter().map(|(key, value)| (key.to_key(), format!("{value:?}"))).collect();
                assert_eq!(entries, model.entries);
                assert_eq!(array.len(), model.entries.len());
                assert_eq!(array.next_key(), Some(model.next.unwrap_or(0)));
                assert_eq!(array.contains(&key), model.entries.iter().any(|(known, _)| *known == key));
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
