// Starts the page.
//
// Data goes one way round. A button (controls.js) or a key (keyboard.js) runs an action (actions.js). That moves the
// view (navigation.js, playback.js), or sends a command to the server (commands.js, by api.js). Either changes the
// state (state.js), and render.js then hands the state to the parts of the screen (views/), which do not import it.
// Commands wait in outbox.js until they are saved, and watching.js brings in what changes on the server.

import { connectControls } from "./controls.js";
import { connectExportDialog } from "./exporting.js";
import { connectKeyboard } from "./keyboard.js";
import { refreshPicture, restorePlace } from "./navigation.js";
import { guardLeaving } from "./outbox.js";
import { render } from "./render.js";
import { state } from "./state.js";
import { connectTrackerMenu } from "./tracker-menu.js";
import { showSource } from "./views/header.js";
import { firstSession, watchServer } from "./watching.js";

state.session = await firstSession();
state.following = state.session.running;
restorePlace();

connectControls();
connectTrackerMenu();
connectKeyboard();
connectExportDialog();
guardLeaving();

showSource(state.session);
render();
refreshPicture();
watchServer();
