"""Heat and power, as the kernel reports them. None stands for a board that does not say."""

from pathlib import Path

from penumbra.system.kernel_files import ROOT, number_in, text_of

_PI_THROTTLES_AT_C = 80.0


def temperature_c(root: Path = ROOT) -> float | None:
    """Of the hottest sensor."""
    readings = [
        millidegrees / 1000
        for zone in root.glob("sys/class/thermal/thermal_zone*")
        # Some Jetsons have a power chip whose sensor always says 100 degrees.
        if "pmic" not in text_of(zone / "type").lower()
        and (millidegrees := number_in(zone / "temp")) is not None
        and millidegrees > -100_000
    ]
    return round(max(readings), 1) if readings else None


def under_voltage(root: Path = ROOT) -> bool | None:
    for monitor in root.glob("sys/class/hwmon/hwmon*"):
        if text_of(monitor / "name") == "rpi_volt":
            return bool(number_in(monitor / "in0_lcrit_alarm"))
    return None


def throttled(root: Path = ROOT) -> bool | None:
    """Whether the processor is being slowed down, for heat or for want of power."""
    signs = [
        bool(number_in(cooler / "cur_state"))
        for cooler in root.glob("sys/class/thermal/cooling_device*")
        if "cpufreq" in text_of(cooler / "type")
    ]
    # A Pi's firmware throttles behind the kernel's back, on these two conditions.
    if (starved := under_voltage(root)) is not None:
        signs += [starved, (temperature_c(root) or 0) >= _PI_THROTTLES_AT_C]
    return any(signs) if signs else None
