//! Where rows go: to stdout, or to a file whose extension gives its format.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use formats::workbook::{MAX_ROWS, SheetWriter};

use store::Query;

use super::{Cell, Format, ResultRow, ResultTable, Rows, backlog, cell_of, sdf};
use crate::outputs::{OutputFile, OutputGuard};

/// What is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Text(Format),
    Workbook,
    Sdf,
    Xyz,
}

impl Medium {
    fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("csv") => Self::Text(Format::Csv),
            Some("json" | "jsonl" | "ndjson") => Self::Text(Format::Json),
            Some("xlsx") => Self::Workbook,
            Some("sdf" | "sd") => Self::Sdf,
            Some("xyz") => Self::Xyz,
            _ => {
                bail!("{} must end in .xlsx, .csv or .jsonl, or for molecules .sdf", path.display())
            }
        })
    }
}

/// Standard output, or a file that appears whole or not at all.
pub struct Destination {
    pub medium: Medium,
    file: Option<OutputFile>,
    /// The rows of a workbook's second sheet, with their headings.
    provenance: Vec<[String; 2]>,
    /// A CSV file that gets them too.
    provenance_file: Option<OutputFile>,
}

/// Takes one row after another.
type RowTaker<'a> = &'a mut dyn FnMut(ResultRow) -> Result<()>;

impl Destination {
    pub fn stdout(medium: Medium) -> Self {
        Self { medium, file: None, provenance: Vec::new(), provenance_file: None }
    }

    /// A file, if the guard allows it.
    pub fn file(path: &Path, mut guard: OutputGuard) -> Result<Self> {
        let medium = Medium::of(path)?;
        Ok(Self { file: Some(guard.file(path)?), ..Self::stdout(medium) })
    }

    /// With what `rows` gives, if this is a workbook or there is a `file` for it.
    pub fn with_provenance(
        mut self,
        file: Option<OutputFile>,
        rows: impl FnOnce() -> Result<Vec<[String; 2]>>,
    ) -> Result<Self> {
        if self.medium == Medium::Workbook || file.is_some() {
            (self.provenance, self.provenance_file) = (rows()?, file);
        }
        Ok(self)
    }

    /// Text on stdout is in `format`, where the user has named none.
    pub fn or_format(mut self, format: Format) -> Self {
        self.medium = if self.file.is_none() { Medium::Text(format) } else { self.medium };
        self
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    /// Refuses more rows than the medium holds.
    pub fn require_room(&self, rows: usize) -> Result<()> {
        ensure!(
            self.medium != Medium::Workbook || rows <= MAX_ROWS,
            "there are more rows than Excel's limit of {MAX_ROWS}; write a .csv file instead"
        );
        Ok(())
    }

    pub fn write_table(self, mut table: ResultTable) -> Result<()> {
        self.require_room(table.rows.len())?;
        let rows = std::mem::take(&mut table.rows);
        self.write_rows(&table, |take| rows.into_iter().try_for_each(take))
    }

    /// The rows stream, so a long answer starts at once.
    pub fn write_query(self, mut query: Query<'_>) -> Result<()> {
        if self.medium == Medium::Workbook {
            self.require_room(query.count_up_to(MAX_ROWS + 1)?)?;
        }
        self.write_rows(&ResultTable::head_of(&query), |take| {
            query.for_each(&[], |values| {
                take(Vec::from_iter(values.into_iter().map(cell_of)).into())
            })
        })
    }

    fn write_rows(
        self,
        head: &ResultTable,
        feed: impl FnOnce(RowTaker) -> Result<()>,
    ) -> Result<()> {
        let (medium, provenance) = (self.medium, self.provenance.clone());
        self.write(|out| match medium {
            Medium::Text(format) => {
                let is_shown =
                    |at: &usize| format != Format::Table || !head.idle_columns.contains(at);
                let shown = |cells: Vec<Cell>| (0..).zip(cells).filter(|cell| is_shown(&cell.0));
                let columns = (0..head.columns.len()).filter(is_shown).map(|at| &head.columns[at]);
                let mut rows = Rows::to(out, format, &Vec::from_iter(columns))?;
                feed(&mut |row| Ok(rows.push(shown(row.cells).map(|cell| cell.1))?))?;
                Ok(rows.finish()?)
            }
            Medium::Workbook => {
                let mut sheet = SheetWriter::new(&head.columns, &head.idle_columns)?;
                feed(&mut |row| Ok(sheet.push(&row.cells)?))?;
                if !provenance.is_empty() {
                    sheet.add_notes("provenance", &provenance)?;
                }
                Ok(out.write_all(&sheet.finish()?)?)
            }
            Medium::Sdf | Medium::Xyz => {
                let smiles =
                    head.smiles_column.context("an SD file needs a column named smiles")?;
                let mut rows = Vec::new();
                feed(&mut |row| {
                    rows.push(row);
                    Ok(())
                })?;
                Ok(out.write_all(sdf::records(&head.columns, smiles, &rows).as_bytes())?)
            }
        })
    }

    /// Lets `fill` write the bytes. A file is touched only once they are all there.
    pub fn write(self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let Some(file) = self.file else { return backlog::without_waiting(io::stdout(), fill) };
        let mut bytes = Vec::new();
        fill(&mut bytes).with_context(|| format!("cannot write {}", file.path().display()))?;
        file.commit(&bytes)?;
        let (Some(file), [headings, lines @ ..]) = (self.provenance_file, &self.provenance[..])
        else {
            return Ok(());
        };
        let beside = Self { file: Some(file), ..Self::stdout(Medium::Text(Format::Csv)) };
        let cells = lines.iter().map(|line| line.clone().map(Cell::from).to_vec());
        beside.write_table(ResultTable::new(headings, cells))
    }
}
