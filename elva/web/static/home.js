// Home follows background scoring.
import { followScoring } from "./elva.js";

followScoring("#standing");
