// What every page needs: an address without the token, and boxes that match the page.

const address = new URL(location);
for (const name of ["token", "xtalrho_token"]) address.searchParams.delete(name);
if (location.search.includes("token=")) history.replaceState(null, "", address);

// A page that the browser has kept for Back still holds what was typed for the next one.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
