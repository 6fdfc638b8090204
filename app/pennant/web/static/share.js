// The buttons that copy the widget's embed snippets. Without them, a snippet is copied manually.

for (const copyButton of document.querySelectorAll("[data-copy-from]")) {
  const snippet = document.getElementById(copyButton.dataset.copyFrom);

  // If the server has no public URL configured, the snippet's `src` is relative. Make it absolute.
  snippet.value = snippet.value.replace(
    /src="([^"]*)"/,
    (_, url) => `src="${new URL(url, location.href)}"`,
  );

  copyButton.addEventListener("click", async () => {
    snippet.select();
    let message = "Copied.";
    try {
      await navigator.clipboard.writeText(snippet.value);
    } catch {
      message = "The code is selected. Press Ctrl+C or ⌘C to copy it.";
    }
    copyButton.nextElementSibling.textContent = message;
  });
}
