/** Whether a group is still sound: its calls' stamps, its members' fates, and its first failure. */
@NullMarked
package dev.tutti.control;

import org.jspecify.annotations.NullMarked;
