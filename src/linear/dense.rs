//! Elimination for a small component.

use super::Pivots;

/// Gaussian elimination on I − M. It is an M-matrix, so it needs no pivoting.
pub(super) fn eliminate(
    rows: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>,
    (pivots, exits): (Pivots, &mut [f64]),
    matrix: &mut Vec<f64>,
    x: &mut [f64],
) {
    let size = x.len();
    matrix.clear();
    matrix.resize(size * size, 0.0);
    for (at, (entries, row)) in rows.zip(matrix.chunks_exact_mut(size)).enumerate() {
        row[at] = 1.0;
        entries.for_each(|(to, weight)| row[to] -= weight);
    }
    for at in 0..size {
        let (pivot, below) = matrix[at * size..].split_at_mut(size);
        let column = || below.chunks_exact(size).map(|row| row[at]);
        pivot[at] = pivots.floored(match pivots {
            Pivots::Subtracted => pivot[at],
            Pivots::RowSums => exits[at] - pivot[at + 1..].iter().sum::<f64>(),
            Pivots::ColumnSums => exits[at] - column().sum::<f64>(),
        });
        for later in (at + 1..size).filter(|_| pivots != Pivots::Subtracted) {
            let link = match pivots {
                Pivots::ColumnSums => pivot[later],
                _ => below[(later - at - 1) * size + at],
            };
            exits[later] -= link * (exits[at] / pivot[at]);
        }
        for (offset, row) in below.chunks_exact_mut(size).enumerate() {
            if row[at] != 0.0 {
                let factor = row[at] / pivot[at];
                row[at..].iter_mut().zip(&pivot[at..]).for_each(|(entry, p)| *entry -= factor * p);
                x[at + 1 + offset] -= factor * x[at];
            }
        }
    }
    for (at, row) in matrix.chunks_exact(size).enumerate().rev() {
        x[at] = (x[at] - crate::arrays::dot(&row[at + 1..], &x[at + 1..])) / row[at];
    }
}
