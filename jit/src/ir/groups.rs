//! Many short lists in one allocation.

use std::ops::{Index, Range};

#[derive(Clone, Debug)]
pub struct Groups<Item> {
    /// Where each group starts, and where the last one ends.
    starts: Vec<u32>,
    pub items: Vec<Item>,
}

impl<Item> Groups<Item> {
    pub fn with_capacity(groups: usize, items: usize) -> Groups<Item> {
        let mut starts = Vec::with_capacity(groups + 1);
        starts.push(0);
        Groups { starts, items: Vec::with_capacity(items) }
    }

    /// Makes a group of the items that have been pushed since the last one.
    pub fn close(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    /// Turns round both the groups and the items in each.
    pub fn reverse(&mut self) {
        self.items.reverse();
        self.starts.reverse();
        self.starts.iter_mut().for_each(|start| *start = self.items.len() as u32 - *start);
    }

    /// The indices of a group's items.
    #[inline]
    pub fn span(&self, group: u32) -> Range<usize> {
        self.starts[group as usize] as usize..self.starts[group as usize + 1] as usize
    }
}

impl<Item: Copy> Groups<Item> {
    /// Puts each item in the group of its number, keeping their order.
    pub fn sort(groups: usize, numbered: &[(u32, Item)]) -> Groups<Item> {
        let mut starts = vec![0; groups + 1];
        numbered.iter().for_each(|&(group, _)| starts[group as usize] += 1);
        (1..=groups).for_each(|group| starts[group] += starts[group - 1]);
        let mut items: Vec<Item> = numbered.iter().map(|&(_, item)| item).collect();
        for &(group, item) in numbered.iter().rev() {
            starts[group as usize] -= 1;
            items[starts[group as usize] as usize] = item;
        }
        Groups { starts, items }
    }
}

impl<Item> Index<u32> for Groups<Item> {
    type Output = [Item];

    #[inline]
    fn index(&self, group: u32) -> &[Item] {
        &self.items[self.span(group)]
    }
}
