// Streamlit renders the whole page again for every few messages of a run. Delivering them together renders it once.
{
  const MAX_DELAY_MS = 150; // a slow run still appears piece by piece
  const STATUS_FIELD = 9; // ForwardMsg.session_status_changed, which is empty at the end of a run

  // Return true if the protocol buffer `bytes` has the top-level `field`, with the length 0.
  const hasEmptyField = (bytes, field) => {
    let offset = 0;
    const readVarint = (byte = bytes[offset++]) => (byte & 127) + (byte & 128 && 128 * readVarint());
    while (offset < bytes.length) {
      const [tag, value] = [readVarint(), readVarint()];
      if (tag >> 3 === field) return value === 0;
      if (tag & 7) offset += value;
    }
    return false;
  };

  window.WebSocket = class extends WebSocket {
    addEventListener(type, listener, ...options) {
      if (type !== "message") return super.addEventListener(type, listener, ...options);
      let [events, timer] = [[], null];
      const flush = () => {
        timer = clearTimeout(timer);
        delete document.documentElement.dataset.messagesPending;
        events.splice(0).forEach((event) => listener(event));
      };
      super.addEventListener(type, (event) => {
        events.push(event);
        document.documentElement.dataset.messagesPending = "";
        if (hasEmptyField(new Uint8Array(event.data), STATUS_FIELD)) flush();
        else timer ??= setTimeout(flush, MAX_DELAY_MS);
      });
    }
  };
}
