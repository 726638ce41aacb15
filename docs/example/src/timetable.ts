// The operator writes 00:20 as 24:20, so the result can be over a day.
export function minutesAfterMidnight(time: string): number {
  const [hours, minutes] = time.split(":").map(Number);
  return hours * 60 + minutes;
}
