// Follows the UI's own elements, for what its plugins have no place to show.
const { useEffect } = React;

// Calls `look` now, and then at most once a frame when elements come or go or a link changes.
export function useOnPageChange(look, dependencies) {
  useEffect(() => {
    let frame = null;
    const observer = new MutationObserver(() => {
      frame ??= requestAnimationFrame(() => {
        frame = null;
        look();
      });
    });
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["href"] });
    look();
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
    };
  }, dependencies);
}
