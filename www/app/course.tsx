export const ownLesson = undefined;
export function Course() { return null; }
