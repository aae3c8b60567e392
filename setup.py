from pathlib import Path

from setuptools import find_packages, setup

NAME = "geofence_guard"
NODES = (
    "fence_checker",
    "bounding_monitor",
    "bendy_ruler",
    "leak_debounce",
    "failsafe_supervisor",
    "mavros_bridge",
    "sim_vehicle",
    "recorder",
)


def shared(folder, pattern="*.*"):
    return f"share/{NAME}/{folder}", sorted(map(str, Path(folder).glob(pattern)))


setup(
    name=NAME,
    version="0.1.0",
    description="Keeps drones and ROVs where they belong.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={"": ["py.typed", "*.yaml", "templates/*", "profiles/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml", "resource/command_on_path.dsv"]),
        shared("launch", "*.py"),
        shared("config"),
        shared("config/ridge"),
        shared("config/scenarios"),
    ],
    install_requires=[
        'backports.zstd; python_version < "3.14"',
        "click>=8.1",
        "defusedxml>=0.7",
        "Jinja2>=3.1",
        "lz4",
        "numpy>=1.26",
        "pymavlink>=2.4.41",
        "pyproj>=3.6",
        "pyulog>=1.1",
        "PyYAML>=6",
        "rasterio>=1.3",
        "rich>=13",
        "rosbags>=0.11.9",
        "shapely>=2.0",
    ],
    extras_require={
        "gpio": ["gpiod>=2"],
        "test": [
            "gpiod>=2",
            "hypothesis",
            "pytest",
            "pytest-cov",
            "pytest-timeout",
            "pytest-xdist",
            "scipy",
            "z3-solver",
        ],
    },
    entry_points={
        "console_scripts": [
            f"geofence-guard = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.nodes.{node}:main" for node in NODES),
        ]
    },
)
