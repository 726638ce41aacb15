export function watchDepartures(onUpdate: (departures: unknown) => void): EventSource {
  const relay = new EventSource("/relay/departures");
  relay.onmessage = (event) => onUpdate(JSON.parse(event.data));
  return relay;
}
