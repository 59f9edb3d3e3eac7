import numpy as np
import pandas as pd
import pytest

import dynaclust as dc

ROWS = 120


def frame_of(names):
    """Fractions, or whole numbers for a name that ends in '!'."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            name.rstrip("!"): random.integers(0, 900, ROWS) if "!" in name else random.random(ROWS)
            for name in names.split(",")
        }
    )


@pytest.fixture
def used(tmp_path):
    def used(frame, index=False):
        frame.to_csv(tmp_path / "t.csv", index=index)
        frame.to_parquet(tmp_path / "t.parquet", index=index)
        columns = dc.read_table(tmp_path / "t.csv").columns
        assert dc.read_table(tmp_path / "t.parquet").columns == columns
        return ",".join(columns)

    return used


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("year!,replicate!,uid!,Plate!,patient_no!,a,b", "a,b"),
        ("age_years!,visits_per_year!,num_genes!,mass_number!,a", None),
        ("pmra,pmdec,parallax,pmra_error,pmra_pmdec_corr,g_mag", "pmra,pmdec,parallax"),
        ("a,b,a_err,a_b_corr,blood_corr", "a,b,blood_corr"),
        ("id!,frame!,x [nm],y [nm],sigma [nm],intensity [photon],chi2", "x [nm],y [nm]"),
        ("Position X [nm],Position Y [nm],Z Slice,Photons", "Position X [nm],Position Y [nm]"),
        ("x,y,z,photons,sx,sy,lpx,lpy", "x,y,z"),
        ("xnm,ynm,znm,phot", "xnm,ynm,znm"),
        ("Area,X,Y,XM,YM", "X,Y"),
        ("area,centroid-0,centroid-1", "centroid-0,centroid-1"),
        ("depth,latitude,longitude,mag", "latitude,longitude"),
        ("RAJ2000,DEJ2000,Vmag", "RAJ2000,DEJ2000"),
        ("n_genes!,PC1,PC2,PC3", "PC1,PC2,PC3"),
        ("accel_x,accel_y,gyro_x,gyro_y", None),
        ("x1,x2,y", None),
        ("x,y,z,w", None),
        ("Comp-FL1-A,Comp-FL2-A,Comp-PE-A", None),
    ],
)
def test_names(used, names, expected):
    assert used(frame_of(names)) == (expected or names.replace("!", ""))


@pytest.mark.parametrize(
    ("names", "choices"),
    [
        ("ra,dec,parallax,pmra,pmdec", "ra,dec or --columns parallax,pmra,pmdec"),
        ("PC1,PC2,UMAP_1,UMAP_2", "PC1,PC2 or --columns UMAP_1,UMAP_2"),
        ("x,y,PC1,PC2,PC3,PC4,PC5,PC6", r"x,y or --columns 'PC\*'"),
        ("start_lat,start_lon,end_lat,end_lon", "start_lat,start_lon or --columns end_lat,end_lon"),
    ],
)
def test_doubt_names_the_candidates(used, names, choices):
    with pytest.raises(ValueError, match=f"in doubt; say --columns {choices}"):
        used(frame_of(names))


def test_a_data_frame_s_index_is_left_out(used):
    shuffled = frame_of("a,b").sample(frac=0.8, random_state=0)
    assert used(shuffled, index=True) == "a,b"
    assert used(shuffled.reset_index(names="Unnamed: 0")) == "a,b"
    assert used(frame_of("a,b").sample(frac=1, random_state=0).reset_index(names="k")) == "a,b"
    assert used(frame_of("x,y").assign(X=range(ROWS))) == "x,y"


def test_a_few_whole_values_are_not_a_measurement(used):
    levels = np.random.default_rng(0).choice([0, 10, 100], (3, ROWS))
    assert used(frame_of("a,b").assign(tube=levels[0], Time=np.arange(ROWS) / 7)) == "a,b"
    assert used(pd.DataFrame(levels.T, columns=list("abc"))) == "a,b,c"
    with pytest.raises(ValueError, match="--columns a or --columns a,b,c"):
        used(frame_of("a").assign(b=levels[1], c=levels[2]))


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("Elyra_dstorm_data.txt", 15, ["Position X [nm]", "Position Y [nm]"]),
        ("thunderstorm_style_egfr.csv", 9773, ["x [nm]", "y [nm]"]),
        ("smap_3d_as_csv.csv", 4884, ["x [nm]", "y [nm]", "z [nm]"]),
        ("gaia_ngc2527.ecsv", 877, ["pmra", "pmdec", "parallax"]),
    ],
)
def test_real_exports(shared_data, name, rows, columns):
    table = dc.read_table(shared_data / "native" / name)
    assert (len(table), table.columns) == (rows, columns)
