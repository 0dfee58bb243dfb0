use crate::std::mem::replace;

#[derive(Clone, Copy, PartialEq, PartialOrd, Ord)]
pub enum Option<T> {
    None,
    Some(T),
}

impl<T> Option<T> {
    pub fn is_some(&self) -> bool { matches!(self, Some(_)) }
    pub fn is_none(&self) -> bool { matches!(self, None) }
    pub fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(false, test) }
    pub fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(true, test) }
    pub fn as_ref(&self) -> Option<&T> { if let Some(value) = self { Some(value) } else { None } }
    pub fn as_mut(&mut self) -> Option<&mut T> { if let Some(value) = self { Some(value) } else { None } }

    pub fn unwrap(self) -> T {
        if let Some(value) = self { value } else { panic!("called `Option::unwrap()` on a `None` value") }
    }

    pub fn expect(self, _: &str) -> T { self.unwrap() }
    pub fn unwrap_unchecked(self) -> T { self.unwrap_or_else(|| crate::language::uninitialized()) }
    pub fn unwrap_or(self, other: T) -> T { if let Some(value) = self { value } else { other } }
    pub fn unwrap_or_else<F: FnOnce() -> T>(self, other: F) -> T { if let Some(value) = self { value } else { other() } }
    pub fn unwrap_or_default(self) -> T where T: Default { self.unwrap_or_else(T::default) }
    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U> { Some(f(self?)) }
    pub fn map_or<U, F: FnOnce(T) -> U>(self, other: U, f: F) -> U { if let Some(value) = self { f(value) } else { other } }

    pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, other: D, f: F) -> U {
        if let Some(value) = self { f(value) } else { other() }
    }

    pub fn ok_or<E>(self, error: E) -> Result<T, E> { if let Some(value) = self { Ok(value) } else { Err(error) } }
    pub fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> { if let Some(value) = self { Ok(value) } else { Err(error()) } }
    pub fn and<U>(self, other: Option<U>) -> Option<U> { if self.is_some() { other } else { None } }
    pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U> { f(self?) }
    pub fn filter<P: FnOnce(&T) -> bool>(self, test: P) -> Self { if test(self.as_ref()?) { self } else { None } }
    pub fn or(self, other: Self) -> Self { if self.is_some() { self } else { other } }
    pub fn or_else<F: FnOnce() -> Self>(self, other: F) -> Self { if self.is_some() { self } else { other() } }
    pub fn xor(self, other: Self) -> Self { if self.is_some() == other.is_some() { None } else { self.or(other) } }
    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> { Some((self?, other?)) }
    pub fn take(&mut self) -> Self { replace(self, None) }
    pub fn replace(&mut self, value: T) -> Self { replace(self, Some(value)) }
    pub fn iter(&self) -> IntoIter<&T> { IntoIter(self.as_ref()) }
    pub fn get_or_insert(&mut self, value: T) -> &mut T { self.insert(self.unwrap_or(value)) }
    pub fn get_or_insert_with<F: FnOnce() -> T>(&mut self, make: F) -> &mut T { self.insert(self.unwrap_or_else(make)) }

    pub fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
}

impl<T> Default for Option<T> {
    fn default() -> Self { None }
}

impl<T> Option<&T> {
    pub fn copied(self) -> Option<T> { Some(*self?) }
    pub fn cloned(self) -> Option<T> where T: Clone { Some(T::clone(self?)) }
}

impl<T, U> Option<(T, U)> {
    pub fn unzip(self) -> (Option<T>, Option<U>) { (self.map(|both| both.0), self.map(|both| both.1)) }
}

impl<T> Option<Option<T>> {
    pub fn flatten(self) -> Option<T> { self? }
}

#[derive(Clone)]
pub(crate) struct IntoIter<T>(Option<T>);

impl<T> Iterator for IntoIter<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> { self.0.take() }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    fn next_back(&mut self) -> Option<T> { self.0.take() }
}

impl<T> ExactSizeIterator for IntoIter<T> {
    fn len(&self) -> usize { self.0.is_some() as usize }
}

impl<T> IntoIterator for Option<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;
    fn into_iter(self) -> IntoIter<T> { IntoIter(self) }
}

impl<T> IntoIterator for &Option<T> {
    type Item = &T;
    type IntoIter = IntoIter<&T>;
    fn into_iter(self) -> IntoIter<&T> { self.iter() }
}

impl bool {
    pub fn then<T, F: FnOnce() -> T>(self, f: F) -> Option<T> { if self { Some(f()) } else { None } }
    pub fn then_some<T>(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
}
