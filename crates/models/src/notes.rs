//! Several remarks on one result make one note.

/// The remarks, with semicolons between them. `None` if there are none.
pub fn joined<T: AsRef<str>>(remarks: impl IntoIterator<Item = T>) -> Option<String> {
    let remarks = remarks.into_iter().map(|remark| remark.as_ref().to_owned());
    remarks.reduce(|first, second| format!("{first}; {second}"))
}
