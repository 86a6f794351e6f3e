//! Insertion sort for short runs, and quicksort above them.
//!
//! Programs can see which pairs a sort compares, and what it makes of a comparison that is no order, so this one picks
//! its pairs as PHP's does. Whatever the answers are, it ends with a permutation of its input.
//! The twins in `sort.php` must pick the same pairs.

use spoor_vm::Result;

const LONGEST_RUN: usize = 16;

/// `follows(a, b)` says whether `a` belongs after `b`.
pub fn sort<Item>(items: &mut [Item], follows: impl FnMut(&Item, &Item) -> Result<bool>) -> Result {
    let end = items.len();
    Sorter { items, follows }.quicksort(0, end)
}

struct Sorter<'a, Item, Follows> {
    items: &'a mut [Item],
    follows: Follows,
}

impl<Item, Follows: FnMut(&Item, &Item) -> Result<bool>> Sorter<'_, Item, Follows> {
    #[inline(always)]
    fn follows(&mut self, left: usize, right: usize) -> Result<bool> {
        (self.follows)(&self.items[left], &self.items[right])
    }

    fn quicksort(&mut self, mut start: usize, mut end: usize) -> Result {
        while end - start > LONGEST_RUN {
            let pivot = self.partition(start, end)?;
            // Recursing into the smaller side only bounds the depth.
            if pivot - start < end - pivot - 1 {
                self.quicksort(start, pivot)?;
                start = pivot + 1;
            } else {
                self.quicksort(pivot + 1, end)?;
                end = pivot;
            }
        }
        match end - start {
            0 | 1 => Ok(()),
            length @ 3..=5 => self.sort_few(&[start, start + 1, start + 2, start + 3, start + 4][..length]),
            _ => (start + 1..end).try_for_each(|next| self.insert(start, next)),
        }
    }

    /// Splits around a median of three or five, and returns where that ends up.
    fn partition(&mut self, start: usize, end: usize) -> Result<usize> {
        let (middle, quarter) = (start + (end - start) / 2, (end - start) / 4);
        if end - start >= 1024 {
            self.sort_few(&[start, start + quarter, middle, middle + quarter, end - 1])?;
        } else {
            self.sort_few(&[start, middle, end - 1])?;
        }
        let pivot = start + 1;
        self.items.swap(pivot, middle);
        let (mut low, mut high) = (pivot + 1, end - 1);
        while low < high {
            if !self.follows(pivot, low)? {
                high -= 1;
                while low < high && self.follows(high, pivot)? {
                    high -= 1;
                }
                if low == high {
                    break;
                }
                self.items.swap(low, high);
            }
            low += 1;
        }
        self.items.swap(pivot, low - 1);
        Ok(low - 1)
    }

    /// Sorts the items at three places or more.
    fn sort_few(&mut self, places: &[usize]) -> Result {
        let mut sorted = 2;
        if self.follows(places[0], places[1])? {
            if !self.follows(places[2], places[1])? {
                self.items.swap(places[0], places[2]);
            } else {
                self.items.swap(places[0], places[1]);
                if self.follows(places[1], places[2])? {
                    self.items.swap(places[1], places[2]);
                }
            }
            sorted = 3;
        }
        for next in sorted..places.len() {
            for pair in places[..=next].windows(2).rev() {
                if !self.follows(pair[0], pair[1])? {
                    break;
                }
                self.items.swap(pair[0], pair[1]);
            }
        }
        Ok(())
    }

    /// Moves the item at `next` into the sorted run before it.
    fn insert(&mut self, start: usize, next: usize) -> Result {
        if !self.follows(next - 1, next)? {
            return Ok(());
        }
        let mut place = next - 1;
        if next - start < 6 {
            while place > start && self.follows(place - 1, next)? {
                place -= 1;
            }
        } else {
            // A longer run is searched two steps at a time.
            while place > start + 1 && self.follows(place - 2, next)? {
                place -= 2;
            }
            if place > start + 1 {
                place -= usize::from(self.follows(place - 1, next)?);
            } else if place > start && !self.follows(next, start)? {
                place = start;
            }
        }
        (place..next).rev().for_each(|index| self.items.swap(index, index + 1));
        Ok(())
    }
}
