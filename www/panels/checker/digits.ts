// How far printed numbers may be from the ones that they stand for.

interface Digits {
  /** The power of ten of the last digit. */
  last: number;
  significant: number;
  hasExponent: boolean;
}

function digitsOf(word: string): Digits {
  const [mantissa = "", exponent] = word.toLowerCase().split("e");
  return {
    last: Number(exponent ?? 0) - (mantissa.split(".")[1]?.length ?? 0),
    significant: mantissa.replace(/\D/g, "").replace(/^0+/, "").length,
    hasExponent: exponent !== undefined,
  };
}

/**
 * Half a unit in the last place that was kept, for each of a table's numbers.
 *
 * Many programs drop trailing zeros, so 0.5 beside 0.1234 is 0.5000. They keep either a number of
 * decimals or a number of significant digits, and the coarser reading is taken. Numbers with an
 * exponent are often printed by another rule than those without, so the two are read apart.
 */
export function roundingAmong(words: string[]): (word: string) => number {
  const all = words.map(digitsOf);
  const finest = (some: Digits[]): { last: number; significant: number } => ({
    last: some.reduce((least, { last }) => Math.min(least, last), 300),
    significant: some.reduce((most, { significant }) => Math.max(most, significant), 0),
  });
  const overall = finest(all);
  const plain = finest(all.filter(({ hasExponent }) => !hasExponent));
  const scientific = finest(all.filter(({ hasExponent }) => hasExponent));
  return (word) => {
    const { last, significant, hasExponent } = digitsOf(word);
    // A zero shows its precision only if it is written out, as 0.0000 is. A table of nothing but
    // 0, 0. or 0.0 is how programs print exact zeros.
    if (significant === 0 && last < -1 && !hasExponent) return 0.5 * 10 ** last;
    if (significant === 0) return overall.significant === 0 ? 0 : 0.5 * 10 ** overall.last;
    const kept = hasExponent ? scientific : plain;
    return 0.5 * 10 ** Math.max(kept.last, last + significant - kept.significant);
  };
}
