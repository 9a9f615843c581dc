-- The SMILES as the row gave it, where `smiles` is NULL or lacks its isotopes.
ALTER TABLE candidate_rows ADD COLUMN given_smiles TEXT;

-- The next run reads the files of such rows again.
UPDATE candidate_files SET stamp = ''
WHERE path IN (SELECT path FROM candidate_rows WHERE molecule_key IS NULL OR isotope_mass_ratio != 1);
