// The Copy buttons.

async function copyText(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // Over plain HTTP there is no `navigator.clipboard`. If this fails too, the text stays selected.
    getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}

function enableCopying() {
  for (const button of document.querySelectorAll(".copy")) {
    button.onclick = async () => {
      button.textContent = (await copyText(button.nextElementSibling)) ? "Copied" : "Press Ctrl+C";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    };
  }
}
