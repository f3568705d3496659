/** Recording calls in files, and showing them to JFR and JMX. */
@NullMarked
package dev.tutti.trace;

import org.jspecify.annotations.NullMarked;
