//! Many short lists in one allocation.

#[derive(Debug)]
pub struct Lists<T> {
    /// Where each list begins, and then where the last one ends.
    bounds: Box<[u32]>,
    items: Box<[T]>,
}

impl<T> Lists<T> {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn get(&self, list: u32) -> &[T] {
        &self.items[self.bounds[list as usize] as usize..self.bounds[list as usize + 1] as usize]
    }
}

impl<T: Ord> Lists<T> {
    /// `count` lists, each sorted and free of repeats, from items that come with the number of their list.
    pub fn grouped(count: usize, mut pairs: Vec<(u32, T)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut bounds = vec![0; count + 1];
        pairs.iter().for_each(|&(list, _)| bounds[list as usize + 1] += 1);
        (0..count).for_each(|list| bounds[list + 1] += bounds[list]);
        Self { bounds: bounds.into(), items: pairs.into_iter().map(|(_, item)| item).collect() }
    }
}

impl<T, List: IntoIterator<Item = T>> FromIterator<List> for Lists<T> {
    fn from_iter<All: IntoIterator<Item = List>>(lists: All) -> Self {
        let (mut bounds, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend(list);
            bounds.push(items.len() as u32);
        }
        Self { bounds: bounds.into(), items: items.into() }
    }
}
