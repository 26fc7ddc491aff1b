// A link may give a lesson by number. Numbers go by when a lesson was added and not by its place in
// the course, so that they never change.

const NUMBERED = [
  "risk",
  "nested",
  "landscape",
  "certificate",
  "samples",
  "cliffwalk",
  "robust",
  "bridge",
  "memory",
  "data",
];

/** The name of the lesson that a link asks for, by name or by number. */
export function lessonName(asked: string): string {
  return NUMBERED.find((_, at) => `${at + 1}` === asked) ?? asked;
}
