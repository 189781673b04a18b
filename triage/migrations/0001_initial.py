import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import patients.models.history
import triage.models.device
import triage.models.examination
import triage.models.fields
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('patients', '0001_initial'),
        ('programme', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Assessment',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('facts', triage.models.fields.ValueField('triage.guideline.VisitFacts')),
                ('outcome', triage.models.fields.ValueField('triage.guideline.Outcome')),
                ('tier', triage.models.fields.TierField(choices=[(0, 'Clear'), (1, 'Follow up'), (2, 'Review'), (3, 'Refer'), (4, 'Emergency')])),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Grading',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('model_version', models.CharField(max_length=80)),
                ('network_hash', models.CharField(max_length=64)),
                ('reading', triage.models.fields.ValueField('triage.classifier.reading.Reading')),
                ('brightness', models.FloatField(null=True)),
                ('warmth', models.FloatField(null=True)),
                ('features', models.BinaryField(null=True)),
                ('crop', models.FileField(blank=True, max_length=200, upload_to='')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='DeviceKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('secret', models.CharField(default=triage.models.device.new_key, editable=False, max_length=64)),
                ('staff', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Examination',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('examined_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('masked', models.BooleanField(default=triage.models.examination.one_in_ten)),
                ('acuities', models.ManyToManyField(related_name='examinations', to='patients.acuityreading')),
                ('assessment', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='triage.assessment')),
                ('centre', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='examinations', to='programme.facility')),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='examinations', to='patients.resident')),
                ('technician', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='examinations', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'get_latest_by': 'examined_at',
            },
        ),
        migrations.AddField(
            model_name='assessment',
            name='examination',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assessments', to='triage.examination'),
        ),
        migrations.CreateModel(
            name='Findings',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('red_flags', patients.models.history.Ticks(blank=True, choices=[('sudden_loss', 'Sudden loss of sight, or sudden double vision'), ('painful_red', 'A painful red eye'), ('after_surgery', 'Pain, redness or worse sight within two months of eye surgery'), ('chemical', 'A chemical splashed in the eye'), ('injury', 'Something pierced the eye, or hit it hard'), ('flashes', 'New flashes, new floating spots, or a curtain over your sight'), ('headache', 'Over 50, with a new headache and a sore scalp or jaw'), ('white_pupil', 'A white pupil in a child')], default=list, verbose_name='Red flags')),
                ('symptoms', patients.models.history.Ticks(blank=True, choices=[('blur', 'Blurred or cloudy sight'), ('glare', 'Glare from lights or the sun'), ('distortion', 'Straight lines look bent'), ('worsening', 'Sight is getting worse')], default=list, verbose_name='Symptoms')),
                ('limits', patients.models.history.Ticks(blank=True, choices=[('work', 'Working'), ('driving', 'Driving'), ('reading', 'Reading or close work'), ('faces', 'Recognising faces'), ('daily_life', 'Cooking, washing or getting about')], default=list, verbose_name='Sight makes it hard to manage')),
                ('child_signs', patients.models.history.Ticks(blank=True, choices=[('nystagmus', 'The eyes wobble'), ('squint', 'One eye turns in or out'), ('not_fixing', 'Does not look at faces or follow toys'), ('concern', 'A parent is worried about the eyes')], default=list, verbose_name='In a child')),
                ('right_surgery', models.CharField(choices=[('none', 'No surgery'), ('cataract', 'Cataract surgery'), ('other', 'Other eye surgery')], default='none', max_length=10, verbose_name='surgery on the right eye')),
                ('left_surgery', models.CharField(choices=[('none', 'No surgery'), ('cataract', 'Cataract surgery'), ('other', 'Other eye surgery')], default='none', max_length=10, verbose_name='surgery on the left eye')),
                ('glasses', models.BooleanField(default=False, verbose_name='wears glasses')),
                ('diabetes', models.BooleanField(default=False, verbose_name='diabetes')),
                ('retina_checked', models.BooleanField(default=False, verbose_name='retina examined in the last year')),
                ('steroids', models.BooleanField(default=False, verbose_name='steroid medicine')),
                ('injury', models.BooleanField(default=False, verbose_name='an eye injury in the past')),
                ('prostate_medicine', models.BooleanField(default=False, verbose_name='prostate medicine')),
                ('blood_thinners', models.BooleanField(default=False, verbose_name='blood-thinning medicine')),
                ('dilated', models.BooleanField(blank=True, null=True)),
                ('right_lens', models.CharField(blank=True, choices=[('clear', 'Clear'), ('mild', 'Mild cataract'), ('dense', 'Dense or white, or central in a child'), ('subcapsular', 'Subcapsular opacity'), ('implant', 'Implant'), ('capsule', 'Implant with cloudy capsule')], max_length=12)),
                ('left_lens', models.CharField(blank=True, choices=[('clear', 'Clear'), ('mild', 'Mild cataract'), ('dense', 'Dense or white, or central in a child'), ('subcapsular', 'Subcapsular opacity'), ('implant', 'Implant'), ('capsule', 'Implant with cloudy capsule')], max_length=12)),
                ('right_reflex', models.CharField(blank=True, choices=[('normal', 'Normal'), ('abnormal', 'Abnormal')], max_length=8, verbose_name='right red reflex')),
                ('left_reflex', models.CharField(blank=True, choices=[('normal', 'Normal'), ('abnormal', 'Abnormal')], max_length=8, verbose_name='left red reflex')),
                ('right_pupil', models.CharField(blank=True, choices=[('normal', 'Normal'), ('abnormal', 'Abnormal')], max_length=8, verbose_name='right pupil reaction')),
                ('left_pupil', models.CharField(blank=True, choices=[('normal', 'Normal'), ('abnormal', 'Abnormal')], max_length=8, verbose_name='left pupil reaction')),
                ('right_pressure', models.PositiveSmallIntegerField(blank=True, help_text='mmHg', null=True, validators=[django.core.validators.MaxValueValidator(90)])),
                ('left_pressure', models.PositiveSmallIntegerField(blank=True, help_text='mmHg', null=True, validators=[django.core.validators.MaxValueValidator(90)])),
                ('right_no_photograph', models.CharField(blank=True, choices=[('cannot_cooperate', 'Could not keep still or open the eye'), ('small_pupil', 'Pupil too small'), ('opaque_cornea', 'Cornea is opaque'), ('equipment', 'Equipment failed'), ('declined', 'Resident declined')], max_length=20)),
                ('left_no_photograph', models.CharField(blank=True, choices=[('cannot_cooperate', 'Could not keep still or open the eye'), ('small_pupil', 'Pupil too small'), ('opaque_cornea', 'Cornea is opaque'), ('equipment', 'Equipment failed'), ('declined', 'Resident declined')], max_length=20)),
                ('note', models.TextField(blank=True, max_length=2000)),
                ('examination', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='all_findings', to='triage.examination')),
                ('recorded_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'findings',
            },
        ),
        migrations.AddField(
            model_name='examination',
            name='findings',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='triage.findings'),
        ),
        migrations.CreateModel(
            name='Guideline',
            fields=[
                ('version', models.PositiveIntegerField(primary_key=True, serialize=False)),
                ('thresholds', triage.models.fields.ValueField('triage.guideline.Thresholds')),
                ('adopted_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('note', models.CharField(blank=True, max_length=300)),
                ('adopted_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-version'],
            },
        ),
        migrations.AddField(
            model_name='assessment',
            name='guideline',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to='triage.guideline'),
        ),
        migrations.CreateModel(
            name='Photograph',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False, null=True)),
                ('attempts', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('eye', models.CharField(choices=[('right', 'Right eye'), ('left', 'Left eye')], max_length=5)),
                ('original', models.FileField(max_length=200, upload_to='')),
                ('media_type', models.CharField(max_length=40)),
                ('sha256', models.CharField(max_length=64, unique=True)),
                ('preview', models.FileField(blank=True, max_length=200, upload_to='')),
                ('is_drawing', models.BooleanField(default=False)),
                ('corrected_mode', models.CharField(blank=True, choices=[('dilated_diffuse', 'Dilated, diffuse light'), ('dilated_slit', 'Dilated, slit beam'), ('undilated_diffuse', 'Undilated, diffuse light'), ('undilated_slit', 'Undilated, slit beam'), ('retro', 'Retro-illumination')], max_length=20)),
                ('failed', models.BooleanField(default=False)),
                ('examination', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='photographs', to='triage.examination')),
                ('grading', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='triage.grading')),
                ('uploaded_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['created_at'],
            },
        ),
        migrations.AddField(
            model_name='grading',
            name='photograph',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='gradings', to='triage.photograph'),
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('tier', triage.models.fields.TierField(choices=[(0, 'Clear'), (1, 'Follow up'), (2, 'Review'), (3, 'Refer'), (4, 'Emergency')])),
                ('service', models.CharField(blank=True, choices=[('cataract', 'Cataract'), ('capsule', 'Capsule'), ('retina', 'Retina'), ('children', "Children's"), ('general', 'General')], max_length=10)),
                ('note', models.TextField(blank=True, max_length=2000)),
                ('masked', models.BooleanField(default=False)),
                ('seconds', models.FloatField(blank=True, null=True)),
                ('undone_at', models.DateTimeField(editable=False, null=True)),
                ('assessment', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='triage.assessment')),
                ('doctor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='verdicts', to=settings.AUTH_USER_MODEL)),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='patients.resident')),
            ],
        ),
        migrations.CreateModel(
            name='EyeVerdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('eye', models.CharField(choices=[('right', 'Right eye'), ('left', 'Left eye')], max_length=5)),
                ('lens', models.CharField(blank=True, choices=[('normal', 'Normal'), ('cataract', 'Cataract'), ('postoperative', 'Postoperative')], max_length=15)),
                ('nuclear_grade', models.PositiveSmallIntegerField(blank=True, choices=[(1, 'I'), (2, 'II'), (3, 'III'), (4, 'IV')], null=True)),
                ('mature', models.BooleanField(blank=True, null=True, verbose_name='white or mature')),
                ('subcapsular', models.BooleanField(blank=True, null=True, verbose_name='subcapsular opacity')),
                ('axis', models.BooleanField(blank=True, null=True, verbose_name="child's axis blocked")),
                ('capsule', models.BooleanField(blank=True, null=True, verbose_name='capsule opacity')),
                ('surface', models.BooleanField(blank=True, null=True, verbose_name='surface disease')),
                ('ungradable', models.BooleanField(default=False)),
                ('other_disease', models.CharField(blank=True, max_length=200)),
                ('lost', models.BooleanField(blank=True, null=True, verbose_name='absent or blind for good')),
                ('verdict', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='eyes', to='triage.verdict')),
            ],
        ),
        migrations.AddIndex(
            model_name='findings',
            index=models.Index(condition=models.Q(('diabetes', True)), fields=['id'], name='diabetics'),
        ),
        migrations.AddIndex(
            model_name='examination',
            index=models.Index(fields=['created_at'], name='triage_exam_created_3e45a3_idx'),
        ),
        migrations.AddIndex(
            model_name='verdict',
            index=models.Index(fields=['created_at'], name='triage_verd_created_d7bb13_idx'),
        ),
        migrations.AddConstraint(
            model_name='verdict',
            constraint=models.CheckConstraint(condition=models.Q(('tier', 2), _negated=True), name='a_verdict_settles_the_case'),
        ),
        migrations.AddConstraint(
            model_name='eyeverdict',
            constraint=models.UniqueConstraint(fields=('verdict', 'eye'), name='one_row_an_eye'),
        ),
    ]
