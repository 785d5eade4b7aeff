// Starts the page.
//
// Data goes one way round. A button (controls.js) or a key (keyboard.js) runs an action (actions.js). That moves the
// view (navigation.js, playback.js), or sends a command to the server (commands.js, by api.js). Either changes the
// state (state.js), and render.js then hands the state to the parts of the screen (views/), which do not import it.

import { fetchSession } from "./api.js";
import { watchTracking } from "./commands.js";
import { connectControls } from "./controls.js";
import { connectExportDialog } from "./exporting.js";
import { connectKeyboard } from "./keyboard.js";
import { refreshPicture, restorePlace } from "./navigation.js";
import { render } from "./render.js";
import { state } from "./state.js";
import { showSource } from "./views/header.js";

state.session = await fetchSession();
state.following = state.session.running;
restorePlace();

connectControls();
connectKeyboard();
connectExportDialog();

showSource(state.session);
render();
await refreshPicture();
watchTracking();
